package syntax

import (
	"bytes"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

	"yamlsplit/internal/bytescan"
)

// quotedScalar scans the scalar whose quote is at start, and returns the offset after it.
func (s *scanner) quotedScalar(start int) int {
	src, quote, escape := s.Src, s.Src[start], byte('\\')
	if quote == '\'' {
		escape = quote
	}
	from := len(s.Arena)
	for i := start + 1; i < len(src) && !s.declined; {
		stop := bytescan.IndexStop(src, i, quote, escape)
		for src[stop] == '\t' {
			stop = bytescan.IndexStop(src, stop+1, quote, escape)
		}
		text := src[i:stop]
		switch c := src[stop]; {
		case c == '\'' && src[stop+1] == '\'':
			s.Arena = append(s.Arena, src[i:stop+1]...)
			i = stop + 2
		case c == quote && i == start+1:
			s.addView(Quoted, start, i, stop)
			return stop + 1
		case c == quote:
			s.Arena = append(s.Arena, text...)
			s.AddDecoded(Quoted, start, from)
			return stop + 1
		case c != '\\':
			s.Arena = append(s.Arena, bytes.TrimRight(text, " \t")...)
			var breaks int
			i, breaks = s.nextQuotedLine(stop)
			s.fold(breaks)
		case src[stop+1] == '\n' || src[stop+1] == '\r':
			s.Arena = append(s.Arena, text...)
			var breaks int
			i, breaks = s.nextQuotedLine(stop + 1)
			s.lineFeeds(breaks - 1)
		default:
			s.Arena = append(s.Arena, text...)
			i = s.yamlEscape(stop)
		}
	}
	s.decline()
	return s.pos
}

// nextQuotedLine returns the offset of the next visible byte from a line's end on, and the line breaks before it.
func (s *scanner) nextQuotedLine(i int) (next, breaks int) {
	src := s.Src
	for i < len(src) && (src[i] == '\n' || src[i] == '\r') {
		i = s.indentation(bytescan.LineAfter(src, i), false)
		if i < len(src) {
			i = skipBlanks(src, i)
		}
		breaks++
	}
	return i, breaks
}

var yamlEscapes = [256]string{
	'0': "\x00", 'a': "\a", 'b': "\b", 't': "\t", '\t': "\t", 'n': "\n", 'v': "\v", 'f': "\f",
	'r': "\r", 'e': "\x1B", ' ': " ", '"': `"`, '\'': "'", '\\': `\`, '/': "/",
	'N': "\u0085", '_': "\u00A0", 'L': "\u2028", 'P': "\u2029",
}

var hexDigits = [256]uint8{'x': 2, 'u': 4, 'U': 8}

// yamlEscape decodes the escape whose backslash is at i, and returns the offset after it.
func (s *scanner) yamlEscape(i int) int {
	c := s.Src[i+1]
	if text := yamlEscapes[c]; text != "" {
		if c == '/' {
			s.note(escapedSlash, i, i+2)
		}
		s.lenient = s.lenient || c == '\''
		s.Arena = append(s.Arena, text...)
		return i + 2
	}
	r := hexRune(s.Src[i+2:], int(hexDigits[c]))
	if r < 0 || utf16.IsSurrogate(r) {
		s.decline()
	}
	s.Arena = utf8.AppendRune(s.Arena, r)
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
