package syntax

import (
	"bytes"

	"yamlsplit/internal/bytescan"
)

// scanner is the fast reader for the YAML that people write. Where yaml.v3 takes
// a document, the scanner fills the tree in the same way or declines. Where
// yaml.v3 refuses one, the scanner takes it only if it is valid YAML 1.2, and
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

// LongestKey is safely below the 1,024 characters after which YAML stops looking for a key's colon.
const LongestKey = 1000

// scanYAML fills the tree, or returns where it gave up.
func (t *Tree) scanYAML() *stop {
	s := scanner{Tree: t, awaited: -1, depth: t.content.depth}
	start, onMarker := t.contentLine()
	if t.Directive >= 0 || t.Inherited != nil {
		var ok bool
		if s.prefixes, ok = t.tagPrefixes(); !ok {
			return &stop{at: t.content.From}
		}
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
	if !s.declined && t.fault == nil {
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
		s.fault = s.tooDeep(int(s.Nodes[i].Pos))
		s.decline()
	}
}

// leave closes a collection. Read is its text from the first entry up to the last.
func (s *scanner) leave(i, children int, read span) {
	s.depth--
	s.Close(i, children)
	if s.declined {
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
	s.note(tabOpensLine, i, end)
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

// key scans a key and its colon, if the next token is one.
func (s *scanner) key() bool {
	src, start := s.Src, s.pos
	var colon int
	switch c := src[start]; {
	case s.startsPlain(start):
		var end int
		end, colon = plainLine(src, start)
		if src[colon] != ':' {
			return false
		}
		s.addView(Plain, start, start, end)
	case c == '"' || c == '\'':
		colon = quotedKeyColon(src, start)
		if colon < 0 {
			return false
		}
		s.quotedScalar(start)
	case c == '&' || c == '!':
		return s.decoratedKey()
	case c == '*':
		return s.aliasKey()
	default:
		return false
	}
	s.endKey(start, colon)
	return true
}

func (s *scanner) endKey(start, colon int) {
	if s.declined || colon-start > LongestKey {
		s.decline()
		return
	}
	s.pos = colon + 1
}

// colonAt returns the offset of a key's colon if only blanks stand before it from offset i, or -1.
func colonAt(src []byte, i int) int {
	colon := skipBlanks(src, i)
	if src[colon] != ':' || src[colon+1] > ' ' {
		return -1
	}
	return colon
}

// quotedKeyColon is colonAt for the end of a quoted scalar, which must be on the line where it starts.
func quotedKeyColon(src []byte, start int) int {
	quote := src[start]
	for i := start + 1; ; i++ {
		i = bytescan.IndexStop(src, i, quote, '\\')
		switch c := src[i]; {
		case c == '\n' || c == '\r':
			return -1
		case c == '\\' && quote == '"' && src[i+1] >= ' ', c == '\'' && src[i+1] == '\'':
			i++
		case c == quote:
			return colonAt(src, i+1)
		}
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
	kind, end := tabOpensLine, skipBlanks(s.Src, s.pos)
	if before := bytes.TrimRight(s.Src[:s.pos], " "); len(before) > 0 && before[len(before)-1] > ' ' {
		kind = tabAfterDash
	}
	s.note(kind, s.pos, end)
	s.pos = end
	if c := s.Src[end]; c == '&' || c == '!' { // what follows them on later lines would need the caller's indicator
		s.decline()
		return
	}
	s.value(parent)
}
