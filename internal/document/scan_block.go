package document

import "bytes"

// scanner is the fast reader for the YAML that manifests are written in. It
// fills the tree exactly as yaml.v3 would, or declines: anchors, tags, explicit
// keys, tabs between tokens and every error are yaml.v3's business.
//
// It relies on two things that Parse has made sure of: the source ends in a line
// feed, which stops every inner loop, and its only control characters are tab,
// LF and the CR of a CRLF.
type scanner struct {
	*tree
	pos      int // offset of the next token
	col      int // its column from 0 if it begins a line or follows a dash; -1 at the end
	depth    int
	declined bool
}

// yaml.v3 gives up on a key whose colon is more than 1,024 characters from its start.
const longestKey = 1000

func (t *tree) scanYAML() bool {
	start, onMarker := t.doc.contentLine()
	if onMarker {
		return false
	}
	s := scanner{tree: t}
	s.nextLine(start)
	s.block(-1)
	if s.declined || s.col >= 0 || !t.nodes[0].isCollection() {
		t.clear()
		return false
	}
	return true
}

// decline gives up, and acts as if the input had ended so that the callers unwind.
func (s *scanner) decline() {
	s.declined, s.col, s.pos = true, -1, len(s.src)-1
}

// enter opens a collection at the next token.
func (s *scanner) enter(kind Kind, st style) int {
	i := s.open(kind, st, s.pos)
	if s.depth++; s.depth > MaxDepth {
		s.decline()
	}
	return i
}

func (s *scanner) leave(i, children int) {
	s.depth--
	s.close(i, children)
}

// nextLine moves from the start of a line to the next token.
func (s *scanner) nextLine(start int) {
	for src := s.src; start < len(src); {
		i := skipSpaces(src, start)
		if !endsLine(src[i]) {
			s.pos, s.col = i, i-start
			return
		}
		start = lineAfter(src, i)
	}
	s.pos, s.col = len(s.src)-1, -1
}

// endLine moves to the next token from offset i, after which the line may hold only a comment.
func (s *scanner) endLine(i int) {
	if s.src[i] == '\n' && !s.declined {
		s.nextLine(i + 1)
		return
	}
	j := skipSpaces(s.src, i)
	if s.declined || !endsLine(s.src[j]) || s.src[j] == '#' && s.src[j-1] != ' ' {
		s.decline()
		return
	}
	s.nextLine(lineAfter(s.src, j))
}

func endsLine(c byte) bool { return c == '\n' || c == '#' || c == '\r' }

func lineAfter(src []byte, i int) int {
	if src[i] == '\n' {
		return i + 1
	}
	return i + bytes.IndexByte(src[i:], '\n') + 1
}

func (s *scanner) atDash() bool {
	return s.src[s.pos] == '-' && s.src[s.pos+1] <= ' '
}

// block scans a node that begins a line or follows a dash. Parent is the column
// of the collection that holds it.
func (s *scanner) block(parent int) {
	if s.atDash() {
		s.sequence()
		return
	}
	col := s.col
	m := s.open(Mapping, plain, s.pos)
	if !s.key() {
		s.nodes = s.nodes[:m]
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
	seq := s.enter(Sequence, plain)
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
	i := skipSpaces(s.src, after)
	switch {
	case s.declined:
	case endsLine(s.src[i]):
		s.nextLine(lineAfter(s.src, i))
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
	src, start := s.src, s.pos
	var colon int
	switch {
	case s.startsPlain(start):
		var end int
		if end, colon = plainLine(src, start); src[colon] != ':' {
			return false
		}
		s.addView(plain, start, start, end)
	case src[start] == '"' || src[start] == '\'':
		end := s.quotedScalar(start)
		colon = skipSpaces(src, end)
		if src[colon] != ':' || src[colon+1] > ' ' || bytes.IndexByte(src[start:end], '\n') >= 0 {
			return false
		}
	default:
		return false
	}
	if s.pos = colon + 1; colon-start > longestKey {
		s.decline()
	}
	return true
}

// value scans a scalar or a flow collection, and moves to the next line's token.
func (s *scanner) value(parent int) {
	switch c := s.src[s.pos]; {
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
