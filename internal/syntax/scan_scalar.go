package syntax

import (
	"bytes"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

	"yamlsplit/internal/bytescan"
)

// Indicators are the bytes that cannot begin a plain scalar, or only before a non-blank.
var Indicators = bytescan.Set("\t\n\r -?:,[]{}#&*!|>'\"%@`")

func (s *scanner) startsPlain(i int) bool {
	c := s.Src[i]
	return !Indicators[c] || (c == '-' || c == ':' || c == '?') && s.Src[i+1] > ' '
}

// plainLine scans one line of a plain scalar outside brackets. It returns where
// the text ends and what stopped it: a colon, a comment, a tab or the line's end.
func plainLine(src []byte, start int) (end, stop int) {
	stop = bytescan.IndexStop(src, start, ':', '#')
	for src[stop] == ':' && src[stop+1] > ' ' || src[stop] == '#' && src[stop-1] != ' ' {
		stop = bytescan.IndexStop(src, stop+1, ':', '#')
	}
	for end = stop; end > start && src[end-1] == ' '; {
		end--
	}
	return end, stop
}

func (s *scanner) plainScalar(parent int) {
	src, start := s.Src, s.pos
	end, stop := plainLine(src, start)
	s.endLine(stop)
	if s.col <= parent {
		s.addView(Plain, start, start, end)
		return
	}
	from := len(s.Arena)
	s.Arena = append(s.Arena, src[start:end]...)
	for s.col > parent {
		gap := src[stop:s.pos]
		if bytes.IndexByte(gap, '#') >= 0 {
			s.decline()
			return
		}
		s.fold(bytes.Count(gap, []byte("\n")))
		end, stop = plainLine(src, s.pos)
		s.Arena = append(s.Arena, src[s.pos:end]...)
		s.endLine(stop)
	}
	s.AddDecoded(Plain, start, from)
}

// fold adds what a run of line breaks stands for: one is a space, more are one fewer.
func (s *scanner) fold(breaks int) {
	if breaks == 1 {
		s.Arena = append(s.Arena, ' ')
	}
	s.lineFeeds(breaks - 1)
}

func (s *scanner) lineFeeds(n int) {
	for range n {
		s.Arena = append(s.Arena, '\n')
	}
}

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
			s.Arena, i = append(s.Arena, src[i:stop+1]...), stop+2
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
			i, breaks = skipWhitespace(src, stop)
			s.fold(breaks)
		case src[stop+1] == '\n' || src[stop+1] == '\r':
			s.Arena = append(s.Arena, text...)
			var breaks int
			i, breaks = skipWhitespace(src, stop+1)
			s.lineFeeds(breaks - 1)
		default:
			s.Arena = append(s.Arena, text...)
			i = s.yamlEscape(stop)
		}
	}
	s.decline()
	return s.pos
}

// skipWhitespace returns the offset of the next visible byte, and the line feeds before it.
func skipWhitespace(src []byte, i int) (next, breaks int) {
	for ; i < len(src) && src[i] <= ' '; i = bytescan.SkipSpaces(src, i+1) {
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
	c := s.Src[i+1]
	if text := yamlEscapes[c]; text != "" {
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

// blockHeader reads the indicators after "|" or ">". The indent is 0 if it is left to the first line.
func (s *scanner) blockHeader(parent int) (chomp byte, indent, nextLine int) {
	i := s.pos + 1
	for ; ; i++ {
		if c := s.Src[i]; chomp == 0 && (c == '+' || c == '-') {
			chomp = c
		} else if indent == 0 && c >= '1' && c <= '9' {
			indent = max(parent, 0) + int(c-'0')
		} else {
			break
		}
	}
	j := bytescan.SkipSpaces(s.Src, i)
	if !endsLine(s.Src[j]) || s.Src[j] == '#' && j == i {
		s.decline()
	}
	return chomp, indent, bytescan.LineAfter(s.Src, j)
}

func (s *scanner) blockScalar(parent int) {
	src, start, from := s.Src, s.pos, len(s.Arena)
	folded := src[start] == '>'
	chomp, indent, i := s.blockHeader(parent)
	breaks, widest := 0, parent+1 // line breaks not yet added; the widest indentation so far
	hasText, joinable := false, false
	for ; i < len(src); breaks++ {
		text := bytescan.SkipSpaces(src, i)
		if indent > 0 {
			text = min(text, i+indent)
		}
		widest = max(widest, text-i)
		c := src[text]
		if c == '\n' || c == '\r' {
			i = bytescan.LineAfter(src, text)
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
		i = bytescan.LineAfter(src, text)
		end := i - 1
		if src[end-1] == '\r' {
			end--
		}
		s.Arena = append(s.Arena, src[text:end]...)
	}
	if chomp == '+' {
		s.lineFeeds(breaks)
	} else if chomp == 0 && hasText {
		s.lineFeeds(1)
	}
	s.AddDecoded(Block, start, from)
	if !s.declined {
		s.nextLine(i)
	}
}
