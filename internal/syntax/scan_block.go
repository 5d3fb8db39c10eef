package syntax

import (
	"bytes"

	"yamlsplit/internal/bytescan"
)

// block scans a node that begins a line or follows a dash. Parent is the column
// of the collection that holds it.
func (s *scanner) block(parent int) {
	if s.at('-') {
		s.sequence()
		return
	}
	col, first := s.col, s.pos
	m := s.Open(Mapping, Plain, first)
	explicit := s.at('?')
	if !explicit && !s.key() {
		s.Nodes = s.Nodes[:m]
		s.value(parent)
		return
	}
	s.descend(m)
	children, last := 0, first
	for {
		if explicit {
			s.explicitEntry(col)
		} else {
			s.entry(col, ':')
		}
		children += 2
		if s.col != col {
			break
		}
		next := s.pos
		explicit = s.at('?')
		if !explicit && !s.key() {
			break
		}
		last = next
	}
	if s.col >= col {
		s.decline()
	}
	s.leave(m, children, span{first, last})
}

// explicitEntry scans "? key" and ": value".
func (s *scanner) explicitEntry(col int) {
	s.pos++
	s.entry(col, '?')
	if s.col != col || !s.at(':') {
		s.decline()
		return
	}
	s.pos++
	s.entry(col, '?')
}

func (s *scanner) sequence() {
	col, children, read := s.col, 0, span{s.pos, s.pos}
	seq := s.Open(Sequence, Plain, s.pos)
	s.descend(seq)
	for ; s.col == col && s.at('-'); children++ {
		read.to = s.pos
		s.pos++
		s.entry(col, '-')
	}
	if s.col > col {
		s.decline()
	}
	s.leave(seq, children, read)
}

// entry scans what follows an indicator of a collection at column col. The
// indicator is '-', the ':' after a key, or '?' for both of an explicit entry's.
func (s *scanner) entry(col int, indicator byte) {
	s.checkSize()
	after := s.pos
	i := after + 1
	if c := s.Src[after]; c == '\n' {
		i = after
	} else if c != ' ' || s.Src[i] <= ' ' {
		i = s.afterIndicator(indicator)
	}
	switch c := s.Src[i]; {
	case s.declined:
	case endsLine(c):
		s.nextLine(bytescan.LineAfter(s.Src, i))
		s.below(col, indicator, after)
	case c == '&' || c == '!':
		s.pos, s.col = i, col+1+i-after
		s.decoratedEntry(col, indicator)
	case indicator == ':':
		s.pos = i
		s.value(col)
	default:
		s.pos, s.col = i, col+1+i-after
		s.block(col)
	}
}

// afterIndicator passes over the blanks after an indicator. It stops at a tab between a dash and its item.
func (s *scanner) afterIndicator(indicator byte) int {
	i := bytescan.SkipSpaces(s.Src, s.pos)
	end := skipBlanks(s.Src, i)
	switch {
	case end == i, indicator == ':':
	case endsLine(s.Src[end]):
		s.note(tabAfterDash, i, end)
	default:
		return i
	}
	return end
}

// below scans the node on the lines below an indicator, or adds an empty one at offset pos.
func (s *scanner) below(col int, indicator byte, pos int) {
	switch {
	case s.col > col && (s.Src[s.pos] == '&' || s.Src[s.pos] == '!') && !s.atDecoratedKey():
		s.decoratedValue(col, indicator)
	case s.col > col, s.col == col && col >= 0 && indicator != '-' && s.at('-'):
		s.block(col)
	default:
		s.addEmpty(pos)
	}
}

// value scans a node that is no block collection, and moves to the next line's token.
func (s *scanner) value(parent int) {
	s.parent = parent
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
	case c == '*':
		s.alias()
		s.endLine(s.pos)
	case c == '&' || c == '!':
		s.decoratedValue(parent, '-')
	case c == '\t':
		s.tabbedValue(parent)
	default:
		s.decline()
	}
}

// tabbedValue scans a value that a tab parts from its dash or its indentation.
func (s *scanner) tabbedValue(parent int) {
	kind, end := TabOpensLine, skipBlanks(s.Src, s.pos)
	if before := bytes.TrimRight(s.Src[:s.pos], " "); len(before) > 0 && before[len(before)-1] > ' ' {
		kind = tabAfterDash
	}
	tab := s.pos
	s.pos = end
	_, node := s.readProperties(end)
	// No tab may indent a collection. A node on a later line than its properties would need the caller's indicator.
	if s.at('-') || s.at('?') || s.at(':') ||
		s.Src[end] != '*' && (node < 0 || s.isKey(node) || endsLine(s.Src[node])) {
		s.decline()
		return
	}
	s.note(kind, tab, end)
	s.value(parent)
}
