package syntax

import (
	"bytes"

	"yamlsplit/internal/bytescan"
)

// scanner is the fast reader for the YAML that manifests are written in. It
// fills the tree exactly as yaml.v3 would, or declines: anchors, tags, explicit
// keys, tabs between tokens and every error are yaml.v3's business.
//
// It relies on two things that Parse has made sure of: the source ends in a line
// feed, which stops every inner loop, and its only control characters are tab,
// LF and the CR of a CRLF.
type scanner struct {
	*Tree
	pos      int // offset of the next token
	col      int // its column from 0 if it begins a line or follows a dash; -1 at the end
	depth    int
	declined bool
}

// LongestKey is safely below the 1,024 characters after which YAML stops looking for a key's colon.
const LongestKey = 1000

func (t *Tree) scanYAML() bool {
	start, onMarker := t.ContentLine()
	if onMarker {
		return false
	}
	s := scanner{Tree: t}
	s.nextLine(start)
	s.block(-1)
	if s.declined || s.col >= 0 || !t.Nodes[0].IsCollection() {
		t.clear()
		return false
	}
	return true
}

// decline gives up, and acts as if the input had ended so that the callers unwind.
func (s *scanner) decline() {
	s.declined, s.col, s.pos = true, -1, len(s.Src)-1
}

// enter opens a collection at the next token.
func (s *scanner) enter(kind Kind, st Style) int {
	i := s.Open(kind, st, s.pos)
	if s.depth++; s.depth > MaxDepth {
		s.decline()
	}
	return i
}

func (s *scanner) leave(i, children int) {
	s.depth--
	s.Close(i, children)
}

// nextLine moves from the start of a line to the next token.
func (s *scanner) nextLine(start int) {
	for src := s.Src; start < len(src); {
		i := bytescan.SkipSpaces(src, start)
		if !endsLine(src[i]) {
			s.pos, s.col = i, i-start
			return
		}
		start = bytescan.LineAfter(src, i)
	}
	s.pos, s.col = len(s.Src)-1, -1
}

// endLine moves to the next token from offset i, after which the line may hold only a comment.
func (s *scanner) endLine(i int) {
	if s.Src[i] == '\n' && !s.declined {
		s.nextLine(i + 1)
		return
	}
	j := bytescan.SkipSpaces(s.Src, i)
	if s.declined || !endsLine(s.Src[j]) || s.Src[j] == '#' && s.Src[j-1] != ' ' {
		s.decline()
		return
	}
	s.nextLine(bytescan.LineAfter(s.Src, j))
}

func endsLine(c byte) bool { return c == '\n' || c == '#' || c == '\r' }

func (s *scanner) atDash() bool {
	return s.Src[s.pos] == '-' && s.Src[s.pos+1] <= ' '
}

// block scans a node that begins a line or follows a dash. Parent is the column
// of the collection that holds it.
func (s *scanner) block(parent int) {
	if s.atDash() {
		s.sequence()
		return
	}
	col := s.col
	m := s.Open(Mapping, Plain, s.pos)
	if !s.key() {
		s.Nodes = s.Nodes[:m]
		s.value(parent)
		return
	}
	if s.depth++; s.depth > MaxDepth {
		s.decline()
	}
	children := 2
	for s.entry(col, true); s.col == col && s.key(); s.entry(col, true) {
		children += 2
	}
	if s.col >= col {
		s.decline()
	}
	s.leave(m, children)
}

func (s *scanner) sequence() {
	col, children := s.col, 0
	seq := s.enter(Sequence, Plain)
	for ; s.col == col && s.atDash(); children++ {
		s.pos++
		s.entry(col, false)
	}
	if s.col > col {
		s.decline()
	}
	s.leave(seq, children)
}

// entry scans what follows the colon or dash of a collection at column col.
func (s *scanner) entry(col int, inMapping bool) {
	after := s.pos
	i := bytescan.SkipSpaces(s.Src, after)
	switch {
	case s.declined:
	case endsLine(s.Src[i]):
		s.nextLine(bytescan.LineAfter(s.Src, i))
		if s.col > col || s.col == col && inMapping && s.atDash() {
			s.block(col)
		} else {
			s.addEmpty(after)
		}
	case inMapping:
		s.pos = i
		s.value(col)
	default:
		s.pos, s.col = i, col+1+i-after
		s.block(col)
	}
}

// key scans a key and its colon, if the next token is one.
func (s *scanner) key() bool {
	src, start := s.Src, s.pos
	var colon int
	switch {
	case s.startsPlain(start):
		var end int
		if end, colon = plainLine(src, start); src[colon] != ':' {
			return false
		}
		s.addView(Plain, start, start, end)
	case src[start] == '"' || src[start] == '\'':
		end := s.quotedScalar(start)
		colon = bytescan.SkipSpaces(src, end)
		if src[colon] != ':' || src[colon+1] > ' ' || bytes.IndexByte(src[start:end], '\n') >= 0 {
			return false
		}
	default:
		return false
	}
	if s.pos = colon + 1; colon-start > LongestKey {
		s.decline()
	}
	return true
}

// value scans a scalar or a flow collection, and moves to the next line's token.
func (s *scanner) value(parent int) {
	switch c := s.Src[s.pos]; {
	case s.startsPlain(s.pos):
		s.plainScalar(parent)
	case c == '"' || c == '\'':
		s.endLine(s.quotedScalar(s.pos))
	case c == '|' || c == '>':
		s.blockScalar(parent)
	case c == '[' || c == '{':
		s.flowCollection()
		s.endLine(s.pos)
	default:
		s.decline()
	}
}
