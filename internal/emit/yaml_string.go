package emit

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"yamlsplit/internal/bytescan"
	"yamlsplit/internal/document"
	"yamlsplit/internal/syntax"
)

// YAMLString appends text as a scalar on one line, in quotes only if it needs them.
func YAMLString(dst, text []byte) []byte {
	if fitsPlain(text) {
		return append(dst, text...)
	}
	return String(dst, text)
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
	if len(text) == 0 || text[0] == '=' || text[0] == '<' || bytes.HasPrefix(text, []byte("---")) ||
		bytes.HasPrefix(text, []byte("...")) {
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
