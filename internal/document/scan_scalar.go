package document

import (
	"bytes"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
)

// indicators are the bytes that cannot begin a plain scalar, or only before a non-blank.
var indicators = byteSet("\t\n\r -?:,[]{}#&*!|>'\"%@`")

func byteSet(members string) (set [256]bool) {
	for i := range len(members) {
		set[members[i]] = true
	}
	return set
}

func (s *scanner) startsPlain(i int) bool {
	c := s.src[i]
	return !indicators[c] || (c == '-' || c == ':' || c == '?') && s.src[i+1] > ' '
}

// plainLine scans one line of a plain scalar outside brackets. It returns where
// the text ends and what stopped it: a colon, a comment, a tab or the line's end.
func plainLine(src []byte, start int) (end, stop int) {
	stop = indexStop(src, start, ':', '#')
	for src[stop] == ':' && src[stop+1] > ' ' || src[stop] == '#' && src[stop-1] != ' ' {
		stop = indexStop(src, stop+1, ':', '#')
	}
	for end = stop; end > start && src[end-1] == ' '; {
		end--
	}
	return end, stop
}

func (s *scanner) plainScalar(parent int) {
	src, start := s.src, s.pos
	end, stop := plainLine(src, start)
	s.endLine(stop)
	if s.col <= parent {
		s.addView(plain, start, start, end)
		return
	}
	from := len(s.arena)
	s.arena = append(s.arena, src[start:end]...)
	for s.col > parent {
		gap := src[stop:s.pos]
		if bytes.IndexByte(gap, '#') >= 0 {
			s.decline()
			return
		}
		s.fold(bytes.Count(gap, []byte("\n")))
		end, stop = plainLine(src, s.pos)
		s.arena = append(s.arena, src[s.pos:end]...)
		s.endLine(stop)
	}
	s.addDecoded(plain, start, from)
}

// fold adds what a run of line breaks stands for: one is a space, more are one fewer.
func (s *scanner) fold(breaks int) {
	if breaks == 1 {
		s.arena = append(s.arena, ' ')
	}
	s.lineFeeds(breaks - 1)
}

func (s *scanner) lineFeeds(n int) {
	for range n {
		s.arena = append(s.arena, '\n')
	}
}

// quotedScalar scans the scalar whose quote is at start, and returns the offset after it.
func (s *scanner) quotedScalar(start int) int {
	src, quote, escape := s.src, s.src[start], byte('\\')
	if quote == '\'' {
		escape = quote
	}
	from := len(s.arena)
	for i := start + 1; i < len(src) && !s.declined; {
		stop := indexStop(src, i, quote, escape)
		for src[stop] == '\t' {
			stop = indexStop(src, stop+1, quote, escape)
		}
		text := src[i:stop]
		switch c := src[stop]; {
		case c == '\'' && src[stop+1] == '\'':
			s.arena, i = append(s.arena, src[i:stop+1]...), stop+2
		case c == quote && i == start+1:
			s.addView(quoted, start, i, stop)
			return stop + 1
		case c == quote:
			s.arena = append(s.arena, text...)
			s.addDecoded(quoted, start, from)
			return stop + 1
		case c != '\\':
			s.arena = append(s.arena, bytes.TrimRight(text, " \t")...)
			var breaks int
			i, breaks = skipWhitespace(src, stop)
			s.fold(breaks)
		case src[stop+1] == '\n' || src[stop+1] == '\r':
			s.arena = append(s.arena, text...)
			var breaks int
			i, breaks = skipWhitespace(src, stop+1)
			s.lineFeeds(breaks - 1)
		default:
			s.arena = append(s.arena, text...)
			i = s.yamlEscape(stop)
		}
	}
	s.decline()
	return s.pos
}

// skipWhitespace returns the offset of the next visible byte, and the line feeds before it.
func skipWhitespace(src []byte, i int) (next, breaks int) {
	for ; i < len(src) && src[i] <= ' '; i = skipSpaces(src, i+1) {
		if src[i] == '\n' {
			breaks++
		}
	}
	return i, breaks
}

var yamlEscapes = [256]string{
	'0': "\x00", 'a': "\a", 'b': "\b", 't': "\t", '\t': "\t", 'n': "\n", 'v': "\v", 'f': "\f", 'r': "\r", 'e': "\x1B",
	' ': " ", '"': `"`, '\'': "'", '\\': `\`, 'N': "\u0085", '_': "\u00A0", 'L': "\u2028", 'P': "\u2029",
}

var hexDigits = [256]uint8{'x': 2, 'u': 4, 'U': 8}

// yamlEscape decodes the escape whose backslash is at i, and returns the offset after it.
func (s *scanner) yamlEscape(i int) int {
	c := s.src[i+1]
	if text := yamlEscapes[c]; text != "" {
		s.arena = append(s.arena, text...)
		return i + 2
	}
	r := hexRune(s.src[i+2:], int(hexDigits[c]))
	if r < 0 || utf16.IsSurrogate(r) {
		s.decline()
	}
	s.arena = utf8.AppendRune(s.arena, r)
	return i + 2 + int(hexDigits[c])
}

// hexRune reads a code point of so many digits, or returns -1.
func hexRune(text []byte, digits int) rune {
	code, err := strconv.ParseUint(string(text[:min(digits, len(text))]), 16, 32)
	if err != nil || len(text) < digits || code > utf8.MaxRune {
		return -1
	}
	return rune(code)
}

// blockHeader reads the indicators after "|" or ">". The indent is 0 if it is left to the first line.
func (s *scanner) blockHeader(parent int) (chomp byte, indent, nextLine int) {
	i := s.pos + 1
	for ; ; i++ {
		if c := s.src[i]; chomp == 0 && (c == '+' || c == '-') {
			chomp = c
		} else if indent == 0 && c >= '1' && c <= '9' {
			indent = max(parent, 0) + int(c-'0')
		} else {
			break
		}
	}
	j := skipSpaces(s.src, i)
	if !endsLine(s.src[j]) || s.src[j] == '#' && j == i {
		s.decline()
	}
	return chomp, indent, lineAfter(s.src, j)
}

func (s *scanner) blockScalar(parent int) {
	src, start, from := s.src, s.pos, len(s.arena)
	folded := src[start] == '>'
	chomp, indent, i := s.blockHeader(parent)
	breaks, widest := 0, parent+1 // line breaks not yet added; the widest indentation so far
	hasText, joinable := false, false
	for ; i < len(src); breaks++ {
		text := skipSpaces(src, i)
		if indent > 0 {
			text = min(text, i+indent)
		}
		widest = max(widest, text-i)
		c := src[text]
		if c == '\n' || c == '\r' {
			i = lineAfter(src, text)
			continue
		}
		if c == '\t' && (indent == 0 || text-i < indent) {
			s.decline()
		}
		if indent == 0 {
			indent = max(widest, 1)
		}
		if text-i < indent {
			break
		}
		// Folding joins two lines unless either is indented further.
		indented := c == ' ' || c == '\t'
		if joinable && !indented {
			s.fold(breaks)
		} else {
			s.lineFeeds(breaks)
		}
		hasText, joinable, breaks = true, folded && !indented, 0
		i = lineAfter(src, text)
		end := i - 1
		if src[end-1] == '\r' {
			end--
		}
		s.arena = append(s.arena, src[text:end]...)
	}
	if chomp == '+' {
		s.lineFeeds(breaks)
	} else if chomp == 0 && hasText {
		s.lineFeeds(1)
	}
	s.addDecoded(block, start, from)
	if !s.declined {
		s.nextLine(i)
	}
}
