package terraform

import (
	"bytes"
	"fmt"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"yamlsplit/internal/document"
)

// firstWithControl returns the first text that neither provider can send, or the zero Node. Both write JSON
// with these characters as they are, and it is then read as YAML, which refuses them or turns U+0085 into a space.
func firstWithControl(root document.Node) document.Node {
	isControl := func(r rune) bool { return r >= 0x7F && r <= 0x9F || r == 0xFFFE || r == 0xFFFF }
	for n := range root.Scalars() {
		if bytes.ContainsFunc(n.Bytes(), isControl) {
			return n
		}
	}
	return document.Node{}
}

// firstUncomposed returns the first text that Terraform would change, or the zero Node.
// Terraform composes the accents in every string that it holds: it puts the string in Unicode form NFC.
func firstUncomposed(root document.Node) document.Node {
	for n := range root.Scalars() {
		if !norm.NFC.IsNormal(n.Bytes()) {
			return n
		}
	}
	return document.Node{}
}

func survivesComposing(root document.Node) bool {
	return firstUncomposed(root).Kind() == document.Missing
}

// Protect escapes characters in JSON text, so that Terraform can hold the text without changing what it says.
// Even a composed string needs this: an accent after the escape "\n" would be joined to the "n".
func Protect(text []byte) []byte {
	if norm.NFC.IsNormal(text) {
		return text
	}
	var escaped []byte
	for _, r := range string(text) {
		high, low := utf16.EncodeRune(r)
		switch {
		case r < utf8.RuneSelf:
			escaped = append(escaped, byte(r))
		case utf16.RuneLen(r) == 1:
			escaped = fmt.Appendf(escaped, `\u%04x`, r)
		case norm.NFC.PropertiesString(string(r)).BoundaryBefore() && norm.NFC.IsNormalString(string(r)):
			// An emoji stays as it is, because kubectl_manifest cannot read a pair of escapes.
			escaped = utf8.AppendRune(escaped, r)
		default:
			escaped = fmt.Appendf(escaped, `\u%04x\u%04x`, high, low)
		}
	}
	return escaped
}
