package document

import (
	"encoding/binary"
	"slices"
	"unicode/utf8"
)

// AppendJSON appends the node as compact JSON, with keys in their order.
func (n Node) AppendJSON(dst []byte) []byte {
	dst, _ = n.t.appendJSON(dst, n.i)
	return dst
}

// appendJSON also returns the index of the node's next sibling.
func (t *tree) appendJSON(dst []byte, i int) ([]byte, int) {
	n, next := &t.nodes[i], i+1
	switch n.kind {
	case String:
		return AppendString(dst, t.text(n)), next
	case Null:
		return append(dst, "null"...), next
	case Sequence:
		dst = append(dst, '[')
		for k := range n.from {
			if k > 0 {
				dst = append(dst, ',')
			}
			dst, next = t.appendJSON(dst, next)
		}
		return append(dst, ']'), next
	case Mapping:
		dst = append(dst, '{')
		for k := range n.from / 2 {
			if k > 0 {
				dst = append(dst, ',')
			}
			dst = append(AppendString(dst, t.text(&t.nodes[next])), ':')
			dst, next = t.appendJSON(dst, next+1)
		}
		return append(dst, '}'), next
	default:
		return append(dst, t.text(n)...), next
	}
}

// AppendString appends text as a string that JSON and go-yaml read alike: no
// "\/", no surrogate pairs, and escapes for all that YAML refuses or folds.
func AppendString(dst, text []byte) []byte {
	dst = append(dst, '"')
	for len(text) > 0 {
		// Copy whole words, even past the text's end, and keep what needs no escape.
		dst = slices.Grow(dst, len(text)+8)
		in, out, n := text[:cap(text)], dst[len(dst):cap(dst)], 0
		for n < len(text) && n+8 <= len(in) {
			w := word(in, n)
			binary.LittleEndian.PutUint64(out[n:], w)
			if special := below(w, ' ') | equal(w, '"') | equal(w, '\\') | (w|(w+ones))&tops; special != 0 {
				n += first(special)
				break
			}
			n += 8
		}
		if n >= len(text) {
			dst = dst[:len(dst)+len(text)]
			break
		}
		r, size := utf8.DecodeRune(text[n:])
		dst, text = appendRune(dst[:len(dst)+n], r), text[n+size:]
	}
	return append(dst, '"')
}

var shortEscapes = [...]byte{'\b': 'b', '\t': 't', '\n': 'n', '\f': 'f', '\r': 'r', '"': '"', '\\': '\\'}

func appendRune(dst []byte, r rune) []byte {
	const hex = "0123456789abcdef"
	switch {
	case int(r) < len(shortEscapes) && shortEscapes[r] != 0:
		return append(dst, '\\', shortEscapes[r])
	case needsEscape(r):
		return append(dst, '\\', 'u', hex[r>>12], hex[r>>8&15], hex[r>>4&15], hex[r&15])
	}
	return utf8.AppendRune(dst, r)
}

func needsEscape(r rune) bool {
	return r < ' ' || r >= 0x7F && r < 0xA0 || r == 0x2028 || r == 0x2029 || r == 0xFEFF || r == 0xFFFE || r == 0xFFFF
}
