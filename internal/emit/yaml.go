package emit

import (
	"bytes"
	"fmt"
	"strings"

	"yamlsplit/internal/bytescan"
	"yamlsplit/internal/document"
	"yamlsplit/internal/syntax"
)

// deepestIndent is where collections go into brackets, so that the text grows no faster than the tree.
const deepestIndent = 128

// YAML appends the node as block YAML that YAML 1.1, YAML 1.2 and kubectl
// all read back to the same value and tags. yaml.v3's encoder would need a
// second tree, and is many times slower.
func YAML(dst []byte, n document.Node) []byte {
	if n.Len() == 0 {
		return append(appendInline(dst, n), '\n')
	}
	if n.Tag() != "" {
		dst = append(appendTag(dst, n), '\n')
	}
	return appendBlock(dst, n, 0)
}

// appendBlock appends a collection that is not empty, less its tag. Its first line is already indented.
func appendBlock(dst []byte, n document.Node, indent int) []byte {
	pad := 0
	for item := range n.Items() {
		dst = append(appendSpaces(dst, pad), '-')
		if item.Len() > 0 && item.Tag() == "" && indent < deepestIndent {
			dst = appendBlock(append(dst, ' '), item, indent+2)
		} else {
			dst = appendValueAfter(dst, item, indent+2)
		}
		pad = indent
	}
	for key, value := range n.Pairs() {
		dst = appendKey(appendSpaces(dst, pad), key, indent)
		if value.Kind() == document.Sequence {
			dst = appendValueAfter(dst, value, indent)
		} else {
			dst = appendValueAfter(dst, value, indent+2)
		}
		pad = indent
	}
	return dst
}

// appendValueAfter appends what follows a colon or a dash, to the end of its last line.
func appendValueAfter(dst []byte, n document.Node, indent int) []byte {
	if n.Len() == 0 || indent > deepestIndent {
		return appendLeaf(append(dst, ' '), n, indent)
	}
	if n.Tag() != "" {
		dst = appendTag(append(dst, ' '), n)
	}
	return appendBlock(appendSpaces(append(dst, '\n'), indent), n, indent)
}

func appendKey(dst []byte, n document.Node, indent int) []byte {
	start := len(dst)
	dst = appendInline(dst, n)
	if len(dst)-start > syntax.LongestKey {
		dst = appendInline(append(dst[:start], "? "...), n)
		dst = appendSpaces(append(dst, '\n'), indent)
	}
	return append(dst, ':')
}

// appendLeaf appends a node that takes no lines of keys or dashes, and ends the line.
func appendLeaf(dst []byte, n document.Node, indent int) []byte {
	text := n.Bytes()
	if !fitsLiteral(text) {
		return append(appendInline(dst, n), '\n')
	}
	if n.Tag() != "" {
		dst = append(appendTag(dst, n), ' ')
	}
	dst = append(dst, '|')
	if !bytes.HasSuffix(text, []byte("\n")) {
		dst = append(dst, '-')
	} else if bytes.HasSuffix(text, []byte("\n\n")) {
		dst = append(dst, '+')
	}
	for line := range bytes.SplitSeq(bytes.TrimSuffix(text, []byte("\n")), []byte("\n")) {
		dst = append(dst, '\n')
		if len(line) > 0 {
			dst = append(appendSpaces(dst, indent), line...)
		}
	}
	return append(dst, '\n')
}

// appendInline appends a node and its tag on one line, outside brackets.
func appendInline(dst []byte, n document.Node) []byte {
	if n.Kind() != document.String {
		return appendFlow(dst, n)
	}
	if n.Tag() != "" {
		dst = append(appendTag(dst, n), ' ')
	}
	return YAMLString(dst, n.Bytes())
}

// appendFlow appends a node and its tag as they can stand inside brackets.
func appendFlow(dst []byte, n document.Node) []byte {
	if n.Tag() != "" {
		dst = append(appendTag(dst, n), ' ')
	}
	separator := ""
	switch n.Kind() {
	case document.Sequence:
		dst = append(dst, '[')
		for item := range n.Items() {
			dst = appendFlow(append(dst, separator...), item)
			separator = ", "
		}
		return append(dst, ']')
	case document.Mapping:
		dst = append(dst, '{')
		for key, value := range n.Pairs() {
			dst = append(dst, separator...)
			if len(key.Bytes()) > syntax.LongestKey/len(`\u0000`) {
				dst = append(dst, "? "...)
			}
			dst = appendFlow(append(appendFlow(dst, key), ": "...), value)
			separator = ", "
		}
		return append(dst, '}')
	case document.String:
		return String(dst, n.Bytes())
	case document.Number:
		return appendNumber(dst, n.Bytes())
	default:
		return JSON(dst, n)
	}
}

// appendNumber allows for YAML 1.1, which takes an exponent only after a point, and with a sign.
func appendNumber(dst, text []byte) []byte {
	e := bytes.IndexAny(text, "eE")
	if e < 0 {
		return append(dst, text...)
	}
	dst = append(dst, text[:e]...)
	if bytes.IndexByte(text, '.') < 0 {
		dst = append(dst, ".0"...)
	}
	dst = append(dst, 'e')
	if text[e+1] != '+' && text[e+1] != '-' {
		dst = append(dst, '+')
	}
	return append(dst, text[e+1:]...)
}

var inTag = bytescan.Set("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_;/?:@&=+$.~*'()")

// appendTag appends a node's tag in a form that needs no %TAG directive.
func appendTag(dst []byte, n document.Node) []byte {
	name, opening, closing := n.Tag(), "!<", ">"
	for _, handle := range []string{"!!", "!"} {
		if rest, ok := strings.CutPrefix(name, handle); ok && rest != "" {
			name, opening, closing = rest, handle, ""
			break
		}
	}
	dst = append(dst, opening...)
	for _, c := range []byte(name) {
		if inTag[c] || c == ',' && closing != "" {
			dst = append(dst, c)
		} else {
			dst = fmt.Appendf(dst, "%%%02X", c)
		}
	}
	return append(dst, closing...)
}

func appendSpaces(dst []byte, n int) []byte {
	const spaces = "                                "
	for ; n > len(spaces); n -= len(spaces) {
		dst = append(dst, spaces...)
	}
	return append(dst, spaces[:n]...)
}
