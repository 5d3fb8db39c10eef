// Package emit owns the step from a tree back to text, as JSON or YAML.
package emit

import (
	"encoding/binary"
	"slices"
	"unicode/utf8"

	"yamlsplit/internal/bytescan"
	"yamlsplit/internal/document"
	"yamlsplit/internal/syntax"
)

// JSON appends the node as compact JSON, with keys in their order.
func JSON(dst []byte, n document.Node) []byte {
	t, i := n.Raw()
	dst, _ = appendJSON(dst, t, i)
	return dst
}

// appendJSON also returns the index of the node's next sibling.
func appendJSON(dst []byte, t *syntax.Tree, i int) ([]byte, int) {
	n := &t.Nodes[i]
	switch {
	case n.Tag == syntax.AppTag && t.ShowsTags:
		dst = append(String(append(dst, '{'), []byte(t.TagName(n))), ':')
		dst, next := appendValue(dst, t, i)
		return append(dst, '}'), next
	case n.Kind == syntax.String:
		return String(dst, t.Bytes(n)), i + 1
	}
	return appendValue(dst, t, i)
}

// appendValue is appendJSON less the node's own tag.
func appendValue(dst []byte, t *syntax.Tree, i int) ([]byte, int) {
	n, next := &t.Nodes[i], i+1
	switch n.Kind {
	case syntax.String:
		return String(dst, t.Bytes(n)), next
	case syntax.Null:
		return append(dst, "null"...), next
	case syntax.Sequence:
		dst = append(dst, '[')
		for k := range n.From {
			if k > 0 {
				dst = append(dst, ',')
			}
			dst, next = appendJSON(dst, t, next)
		}
		return append(dst, ']'), next
	case syntax.Mapping:
		dst = append(dst, '{')
		for k := range n.From / 2 {
			if k > 0 {
				dst = append(dst, ',')
			}
			dst = append(String(dst, t.Bytes(&t.Nodes[next])), ':')
			dst, next = appendJSON(dst, t, next+1)
		}
		return append(dst, '}'), next
	default:
		return append(dst, t.Bytes(n)...), next
	}
}

// String appends text as a string that JSON and go-yaml read alike: no
// "\/", no surrogate pairs, and escapes for all that YAML refuses or folds.
func String(dst, text []byte) []byte {
	dst = append(dst, '"')
	for len(text) > 0 {
		// Copy whole words, even past the text's end, and keep what needs no escape.
		dst = slices.Grow(dst, len(text)+8)
		in, out, n := text[:cap(text)], dst[len(dst):cap(dst)], 0
		for n < len(text) && n+8 <= len(in) {
			w := bytescan.Word(in, n)
			binary.LittleEndian.PutUint64(out[n:], w)
			if special := bytescan.Below(w, ' ') | bytescan.Equal(w, '"') | bytescan.Equal(w, '\\') | (w|(w+bytescan.Ones))&bytescan.Tops; special != 0 {
				n += bytescan.First(special)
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
