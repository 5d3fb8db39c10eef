package document

import (
	"bytes"
	"encoding/json"
	"unicode/utf16"
	"unicode/utf8"
)

// jsonScanner reads strict JSON, which is not quite a subset of what yaml.v3
// reads: that refuses "\/", surrogate pairs and long keys, and folds U+0085.
type jsonScanner struct {
	*tree
	pos, depth int
}

// scanJSON reads the value that the splitter found, or declines.
func (t *tree) scanJSON() bool {
	s := jsonScanner{tree: t, pos: t.doc.Start}
	if s.value() && (s.peek() == 0 || s.peek() == '#') {
		return true
	}
	t.clear()
	return false
}

// peek moves to the next token and returns its first byte, or 0 at the end.
func (s *jsonScanner) peek() byte {
	for ; s.pos < len(s.src); s.pos = skipSpaces(s.src, s.pos+1) {
		if c := s.src[s.pos]; c > ' ' {
			return c
		}
	}
	return 0
}

func (s *jsonScanner) take(c byte) bool {
	if s.peek() != c {
		return false
	}
	s.pos++
	return true
}

func (s *jsonScanner) value() bool {
	switch s.peek() {
	case '{':
		return s.collection(Mapping, '}')
	case '[':
		return s.collection(Sequence, ']')
	case '"':
		return s.quoted()
	}
	start := s.pos
	for s.pos < len(s.src) && s.src[s.pos] > ' ' && !flowStops[s.src[s.pos]] {
		s.pos++
	}
	s.addView(plain, start, start, s.pos)
	text := s.src[start:s.pos]
	return isDecimal(text) || json.Valid(text)
}

func (s *jsonScanner) collection(kind Kind, closing byte) bool {
	if s.depth++; s.depth > MaxDepth {
		return false
	}
	collection, children := s.open(kind, flow, s.pos), 0
	for s.pos++; !s.take(closing); children++ {
		if children > 0 && !s.take(',') {
			return false
		}
		if kind == Mapping {
			if children++; s.peek() != '"' || !s.quoted() || !s.take(':') {
				return false
			}
		}
		if !s.value() {
			return false
		}
	}
	s.depth--
	s.close(collection, children)
	return true
}

var jsonEscapes = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

func (s *jsonScanner) quoted() bool {
	src, start, from := s.src, s.pos, len(s.arena)
	for i := start + 1; ; {
		stop := indexStop(src, i, '"', '\\')
		if stop == len(src) || src[stop] < ' ' {
			return false
		}
		s.pos = stop + 1
		if src[stop] == '"' && i == start+1 {
			s.addView(quoted, start, i, stop)
			return true
		}
		s.arena = append(s.arena, src[i:stop]...)
		if src[stop] == '"' {
			s.addDecoded(quoted, start, from)
			return true
		}
		r, size := jsonEscape(src[stop:])
		if r < 0 {
			return false
		}
		s.arena, i = utf8.AppendRune(s.arena, r), stop+size
	}
}

// jsonEscape decodes the escape at the start of text. Half a surrogate pair is -1, like any other fault.
func jsonEscape(text []byte) (r rune, size int) {
	if len(text) > 1 && jsonEscapes[text[1]] != 0 {
		return rune(jsonEscapes[text[1]]), 2
	}
	unit := func(text []byte) rune {
		if digits, ok := bytes.CutPrefix(text, []byte(`\u`)); ok {
			return hexRune(digits, 4)
		}
		return -1
	}
	if r = unit(text); !utf16.IsSurrogate(r) {
		return r, 6
	}
	if r = utf16.DecodeRune(r, unit(text[6:])); r == utf8.RuneError {
		return -1, 0
	}
	return r, 12
}
