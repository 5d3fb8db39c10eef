package syntax

import (
	"yamlsplit/internal/bytescan"
)

// scanner is the fast reader for the YAML that people write. Where yaml.v3 takes
// a document, the scanner fills the tree in the same way or declines; the one
// exception is "[&a :x]", in which yaml.v3 finds a key. Where yaml.v3 refuses one,
// the scanner takes it only if it is valid YAML 1.2, and
// notes the Forms that made the difference. It explains no syntax error.
//
// It relies on two things that Read has made sure of: the source ends in a line
// feed, which stops every inner loop, and its only control characters are tab,
// LF and the CR of a CRLF.
type scanner struct {
	*Tree
	pos    int // offset of the next token
	col    int // its column from 0 if it begins a line or follows a dash; -1 at the end
	parent int // the column of the block collection around the scalar or brackets being scanned
	depth  int

	prefixes map[string]string // of tags, by handle
	awaited  int               // the index of the last node whose properties stood on a line above it
	// lenient is set by text that yaml.v3 takes and YAML 1.2 does not.
	lenient  bool
	declined bool
	stop     stop
}

// scanYAML fills the tree, or returns where it gave up.
func (t *Tree) scanYAML() *stop {
	s := scanner{Tree: t, awaited: -1, depth: t.content.depth}
	start, onMarker := t.contentLine()
	if t.Directive >= 0 || t.Inherited != nil {
		prefixes, ok := t.tagPrefixes()
		if !ok {
			return &stop{at: t.content.From}
		}
		s.prefixes = prefixes
	}
	if onMarker {
		s.pos = t.content.From
		s.value(-1)
	} else {
		s.nextLine(start)
		s.block(-1)
	}
	if s.col >= 0 {
		s.decline()
	} else if s.lenient && len(t.Forms) > 0 {
		s.pos = int(t.Forms[0].From)
		s.decline()
	}
	if !s.declined && t.prob == nil {
		return nil
	}
	stopped := s.stop
	stopped.forms = t.Forms
	return &stopped
}

// decline gives up, and acts as if the input had ended so that the callers unwind.
func (s *scanner) decline() {
	if !s.declined {
		s.stop.at = s.pos
	}
	s.declined, s.col, s.pos = true, -1, len(s.Src)-1
}

// descend counts the collection at index i as open.
func (s *scanner) descend(i int) {
	s.depth++
	if s.depth > MaxDepth && !s.declined {
		s.prob = s.tooDeep(int(s.Nodes[i].Pos))
		s.decline()
	}
}

// leave closes a collection. Read is its text from the first entry up to the last.
func (s *scanner) leave(i, children int, read span) {
	const large = 32 << 10
	s.depth--
	s.Close(i, children)
	if s.declined || read.to-read.from > large {
		s.stop.read = append(s.stop.read, read)
	}
}

func (s *scanner) checkSize() {
	if len(s.Nodes) > s.nodeLimit {
		s.refuseSize()
	}
}

func (s *scanner) refuseSize() {
	if !s.declined {
		s.failTooMany(s.pos)
		s.decline()
	}
}

// nextLine moves from the start of a line to the next token. It stops at a tab
// before the token, where no key or dash is found, and value passes over it.
func (s *scanner) nextLine(start int) {
	for src := s.Src; start < len(src); {
		i := bytescan.SkipSpaces(src, start)
		if c := src[i]; c > '#' || !endsLine(c) && (c != '\t' || !s.skipsTabbedLine(i)) {
			s.pos, s.col = i, i-start
			return
		}
		start = bytescan.LineAfter(src, i)
	}
	s.pos, s.col = len(s.Src)-1, -1
}

// skipsTabbedLine reports whether only blanks and a comment follow the tab at offset i.
func (s *scanner) skipsTabbedLine(i int) bool {
	end := skipBlanks(s.Src, i)
	if !endsLine(s.Src[end]) {
		return false
	}
	s.note(TabOpensLine, i, end)
	return true
}

// endLine moves to the next token from offset i, after which the line may hold only a comment.
func (s *scanner) endLine(i int) {
	if s.declined {
		return
	}
	if s.Src[i] == '\n' {
		s.nextLine(i + 1)
		return
	}
	j := skipBlanks(s.Src, i)
	if !endsLine(s.Src[j]) || s.Src[j] == '#' && s.Src[j-1] > ' ' {
		s.pos = j
		s.decline()
		return
	}
	s.nextLine(bytescan.LineAfter(s.Src, j))
}

func endsLine(c byte) bool { return c == '\n' || c == '#' || c == '\r' }

// skipBlanks returns the offset of the first byte from i on that is neither a space nor a tab.
func skipBlanks(src []byte, i int) int {
	for src[i] == ' ' || src[i] == '\t' {
		i++
	}
	return i
}

// at reports whether the next token is this indicator.
func (s *scanner) at(indicator byte) bool {
	return s.Src[s.pos] == indicator && s.Src[s.pos+1] <= ' '
}
