// Package emit owns the step from a tree back to text, as JSON or YAML.
package emit

import (
	"encoding/binary"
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
			if value := &t.Nodes[next+1]; value.Kind == syntax.String && value.Tag != syntax.AppTag { // most are
				dst = String(dst, t.Bytes(value))
				next += 2
			} else {
				dst, next = appendJSON(dst, t, next+1)
			}
		}
		return append(dst, '}'), next
	default:
		return append(dst, t.Bytes(n)...), next
	}
}

// String appends text as a string that JSON and go-yaml read alike: no
// "\/", no surrogate pairs, and escapes for all that YAML refuses or folds.
func String(dst, text []byte) []byte {
	// Most text is plain. It is tested and copied two words at a time, even past its end.
	const step = 16
	n, start := len(text), len(dst)
	if cap(text) < n+step || cap(dst)-start < n+step+2 {
		return appendEscaped(append(dst, '"'), text)
	}
	in, out := text[:n+step], dst[start:start+n+step+2]
	out[0] = '"'
	for i := 0; ; i += step {
		low, high := bytescan.Word(in, i), bytescan.Word(in, i+8)
		binary.LittleEndian.PutUint64(out[i+1:], low)
		binary.LittleEndian.PutUint64(out[i+9:], high)
		plain := bytescan.First(special(low))
		plain += bytescan.First(special(high)) & -(plain / 8) // only if all of low is plain, with no branch
		switch {
		case i+plain >= n:
			out[n+1] = '"'
			return dst[:start+n+2]
		case plain < step:
			return appendEscaped(dst[:start+1+i+plain], text[i+plain:])
		}
	}
}

// special tests for the bytes that are not printable ASCII, and for the quote and the backslash.
func special(w uint64) uint64 {
	const ones = bytescan.Ones
	return ((w - ' '*ones) | ((w ^ '"'*ones) - ones) | ((w ^ '\\'*ones) - ones) | (w + ones) | w) & bytescan.Tops
}

// appendEscaped appends the rest of a string, and its closing quote.
func appendEscaped(dst, text []byte) []byte {
	for len(text) > 0 {
		n := plainPrefix(text)
		dst = append(dst, text[:n]...)
		if n == len(text) {
			break
		}
		r, size := rune(text[n]), 1
		if r >= utf8.RuneSelf {
			r, size = utf8.DecodeRune(text[n:])
		}
		dst = appendRune(dst, r)
		text = text[n+size:]
	}
	return append(dst, '"')
}

// plainPrefix returns how much of text surely needs no escape. It reads whole words, even past the text's end.
func plainPrefix(text []byte) int {
	in, n := text[:min(cap(text), len(text)+7)], 0
	for ; n+8 <= len(in); n += 8 {
		if found := special(bytescan.Word(in, n)); found != 0 {
			return min(len(text), n+bytescan.First(found))
		}
	}
	return min(len(text), n)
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
