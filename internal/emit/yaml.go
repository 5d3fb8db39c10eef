package emit

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"yamlsplit/internal/bytescan"
	"yamlsplit/internal/document"
	"yamlsplit/internal/syntax"
)

// YAML appends the node as block YAML that YAML 1.1, YAML 1.2 and kubectl
// all read back to the same value. yaml.v3's encoder would need a second tree,
// and is many times slower.
func YAML(dst []byte, n document.Node) []byte {
	if n.Len() == 0 {
		return append(appendInline(dst, n), '\n')
	}
	return appendBlock(dst, n, 0)
}

// appendBlock appends a collection that is not empty. Its first line is already indented.
func appendBlock(dst []byte, n document.Node, indent int) []byte {
	pad := 0
	for item := range n.Items() {
		dst, pad = append(appendSpaces(dst, pad), "- "...), indent
		if item.Len() > 0 {
			dst = appendBlock(dst, item, indent+2)
		} else {
			dst = appendLeaf(dst, item, indent+2)
		}
	}
	for key, value := range n.Pairs() {
		dst, pad = appendKey(appendSpaces(dst, pad), key, indent), indent
		switch {
		case value.Len() == 0:
			dst = appendLeaf(append(dst, ' '), value, indent+2)
		case value.Kind() == document.Sequence:
			dst = appendBlock(appendSpaces(append(dst, '\n'), indent), value, indent)
		default:
			dst = appendBlock(appendSpaces(append(dst, '\n'), indent+2), value, indent+2)
		}
	}
	return dst
}

func appendKey(dst []byte, n document.Node, indent int) []byte {
	start := len(dst)
	if dst = appendInline(dst, n); len(dst)-start > syntax.LongestKey {
		dst = appendSpaces(append(appendInline(append(dst[:start], "? "...), n), '\n'), indent)
	}
	return append(dst, ':')
}

// appendLeaf appends a scalar or an empty collection, and ends the line.
func appendLeaf(dst []byte, n document.Node, indent int) []byte {
	text := n.Bytes()
	if !fitsLiteral(text) {
		return append(appendInline(dst, n), '\n')
	}
	dst = append(dst, '|')
	if !bytes.HasSuffix(text, []byte("\n")) {
		dst = append(dst, '-')
	} else if bytes.HasSuffix(text, []byte("\n\n")) {
		dst = append(dst, '+')
	}
	for line := range bytes.SplitSeq(bytes.TrimSuffix(text, []byte("\n")), []byte("\n")) {
		if dst = append(dst, '\n'); len(line) > 0 {
			dst = append(appendSpaces(dst, indent), line...)
		}
	}
	return append(dst, '\n')
}

func appendInline(dst []byte, n document.Node) []byte {
	text := n.Bytes()
	if n.Kind() == document.String {
		return YAMLString(dst, text)
	}
	// YAML 1.1 takes an exponent only after a point, and with a sign.
	if e := bytes.IndexAny(text, "eE"); e > 0 && n.Kind() == document.Number {
		if dst = append(dst, text[:e]...); bytes.IndexByte(text, '.') < 0 {
			dst = append(dst, ".0"...)
		}
		if dst = append(dst, 'e'); text[e+1] != '+' && text[e+1] != '-' {
			dst = append(dst, '+')
		}
		return append(dst, text[e+1:]...)
	}
	return JSON(dst, n)
}

// YAMLString appends text as a scalar on one line, in quotes only if it needs them.
func YAMLString(dst, text []byte) []byte {
	if fitsPlain(text) {
		return append(dst, text...)
	}
	return String(dst, text)
}

func appendSpaces(dst []byte, n int) []byte {
	const spaces = "                                "
	for ; n > len(spaces); n -= len(spaces) {
		dst = append(dst, spaces...)
	}
	return append(dst, spaces[:n]...)
}

// fitsLiteral reports whether text has several lines and can be written under "|".
func fitsLiteral(text []byte) bool {
	return bytes.IndexByte(text, '\n') >= 0 && text[0] > ' ' &&
		!bytes.ContainsFunc(text, func(r rune) bool { return r != '\n' && r != '\t' && needsEscape(r) })
}

// nonStringBytes are those that numbers, dates and times are made of, in any version of YAML.
var nonStringBytes = bytescan.Set("0123456789abcdefABCDEFxXoO+-._: tTZ")

// fitsPlain reports whether every reader takes text, unquoted, as this string.
func fitsPlain(text []byte) bool {
	if len(text) == 0 || text[0] == '=' || text[0] == '<' || bytes.HasPrefix(text, []byte("---")) || bytes.HasPrefix(text, []byte("...")) {
		return false
	}
	if syntax.Indicators[text[0]] && (text[0] != '-' || len(text) == 1 || text[1] == ' ') {
		return false
	}
	numeric := strings.IndexByte("0123456789+-.", text[0]) >= 0
	for i, c := range text {
		last := i == len(text)-1
		if c < ' ' || c == 0x7F || c == ':' && (last || text[i+1] == ' ') || c == ' ' && (last || text[i+1] == '#') {
			return false
		}
		if c >= utf8.RuneSelf {
			if r, _ := utf8.DecodeRune(text[i:]); needsEscape(r) || syntax.IsOddSpace(r) {
				return false
			}
		}
		numeric = numeric && nonStringBytes[c]
	}
	return !numeric && document.ReadsAsString(text)
}
