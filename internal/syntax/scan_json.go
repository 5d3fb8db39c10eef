package syntax

import (
	"bytes"
	"encoding/json"
	"unicode/utf16"
	"unicode/utf8"

	"yamlsplit/internal/bytescan"
)

// jsonScanner reads strict JSON, which is not quite a subset of what yaml.v3
// reads: that refuses "\/", surrogate pairs and long keys, and folds U+0085.
type jsonScanner struct {
	*Tree
	pos, depth int
}

// scanJSON reads the value that the splitter found, or declines.
func (t *Tree) scanJSON() bool {
	s := jsonScanner{Tree: t, pos: t.content.From}
	if s.value() && (s.peek() == 0 || s.peek() == '#') {
		return true
	}
	t.clear()
	return false
}

// scanJSONItems reads values with commas between them as a sequence, or declines.
func (t *Tree) scanJSONItems() bool {
	s := jsonScanner{Tree: t, pos: t.content.From, depth: t.content.depth + 1}
	items, children := s.Open(Sequence, Flow, s.pos), 0
	for ; children == 0 || s.take(','); children++ {
		if !s.value() {
			return false
		}
	}
	s.Close(items, children)
	return s.peek() == 0
}

// peek moves to the next token and returns its first byte, or 0 at the end.
func (s *jsonScanner) peek() byte {
	for ; s.pos < len(s.Src); s.pos = bytescan.SkipSpaces(s.Src, s.pos+1) {
		if c := s.Src[s.pos]; c > ' ' {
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
	for s.pos < len(s.Src) && s.Src[s.pos] > ' ' && !flowStops[s.Src[s.pos]] {
		s.pos++
	}
	s.addView(Plain, start, start, s.pos)
	text := s.Src[start:s.pos]
	return IsDecimal(text) || json.Valid(text)
}

func (s *jsonScanner) collection(kind Kind, closing byte) bool {
	s.depth++
	if s.depth > MaxDepth {
		return false
	}
	collection, children := s.Open(kind, Flow, s.pos), 0
	for s.pos++; !s.take(closing); children++ {
		if children > 0 && !s.take(',') {
			return false
		}
		if kind == Mapping {
			children++
			if s.peek() != '"' || !s.quoted() || !s.take(':') {
				return false
			}
		}
		if !s.value() || len(s.Nodes) > s.nodeLimit {
			return false
		}
	}
	s.depth--
	s.Close(collection, children)
	return true
}

var jsonEscapes = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

func (s *jsonScanner) quoted() bool {
	src, start, from := s.Src, s.pos, len(s.Arena)
	for i := start + 1; ; {
		stop := bytescan.IndexStop(src, i, '"', '\\')
		if stop == len(src) || src[stop] < ' ' {
			return false
		}
		s.pos = stop + 1
		if src[stop] == '"' && i == start+1 {
			s.addView(Quoted, start, i, stop)
			return true
		}
		s.Arena = append(s.Arena, src[i:stop]...)
		if src[stop] == '"' {
			s.AddDecoded(Quoted, start, from)
			return true
		}
		r, size := jsonEscape(src[stop:])
		if r < 0 {
			return false
		}
		s.Arena = utf8.AppendRune(s.Arena, r)
		i = stop + size
	}
}

// jsonEscape decodes the escape at the start of text. Half a surrogate pair is -1, like any other problem.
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
	r = unit(text)
	if !utf16.IsSurrogate(r) {
		return r, 6
	}
	r = utf16.DecodeRune(r, unit(text[6:]))
	if r == utf8.RuneError {
		return -1, 0
	}
	return r, 12
}

// IsDecimal reports whether text is an integer that YAML, kubectl and JSON all spell this way.
func IsDecimal(text []byte) bool {
	if len(text) == 0 || len(text) > 18 || text[0] == '0' && len(text) > 1 {
		return false
	}
	for _, c := range text {
		if c < '0' || c > '9' {
			return false
		}
	}
	return true
}
