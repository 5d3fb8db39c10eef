package syntax

import "yamlsplit/internal/bytescan"

// LongestKey is safely below the 1,024 characters after which YAML stops looking for a key's colon.
const LongestKey = 1000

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
	case s.at(':'):
		colon = start
		s.addEmptyKey()
	default:
		return false
	}
	s.endKey(start, colon)
	return true
}

// addEmptyKey adds the key of a colon that has none before it.
func (s *scanner) addEmptyKey() {
	s.note(emptyKey, s.pos, s.pos+1)
	s.addEmpty(s.pos)
}

// isKey reports whether a plain or quoted key stands at offset i.
func (s *scanner) isKey(i int) bool {
	if s.startsPlain(i) {
		_, stop := plainLine(s.Src, i)
		return s.Src[stop] == ':'
	}
	return (s.Src[i] == '"' || s.Src[i] == '\'') && quotedKeyColon(s.Src, i) >= 0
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

// atDecoratedKey reports whether the properties at the next token are those of a key on their line.
func (s *scanner) atDecoratedKey() bool {
	_, i := s.readProperties(s.pos)
	return i >= 0 && s.isKey(i)
}

func (s *scanner) decoratedKey() bool {
	if !s.atDecoratedKey() {
		return false
	}
	p, next := s.readProperties(s.pos)
	index := s.open(&p)
	if !s.declined {
		s.pos = next
		s.key()
	}
	s.decorate(&p, index)
	s.endKey(p.pos, s.pos-1)
	return true
}

func (s *scanner) aliasKey() bool {
	start := s.pos
	_, end, _ := s.findAnchor()
	colon := colonAt(s.Src, end)
	if colon < 0 {
		return false
	}
	s.alias()
	s.endKey(start, colon)
	return true
}
