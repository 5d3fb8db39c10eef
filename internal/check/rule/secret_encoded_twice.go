package rule

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
)

var secretEncodedTwice = Rule{
	Name:      "secret-encoded-twice",
	Summary:   "A Secret's value is still base64 when a program reads it",
	Help:      "\"data\" takes text that is encoded once, and \"stringData\" takes plain text.",
	AppliesTo: wholeObjects,
	inspect:   inspectEncodings,
}

func inspectEncodings(s *subject) {
	for key, v := range s.secretValues() {
		if isTLSKey(key) || hasAnyPart(key, "64", "encoded") {
			continue
		}
		// Many tokens and licences are base64 by design.
		switch inner := v.decoded(); {
		case bytes.HasPrefix(inner, []byte(pemBegin)):
			s.warn(v.encodedTwice())
		case hasAnyPart(key, "token", "licen"):
		case bytes.HasPrefix(inner, []byte("{")) && json.Valid(inner), !v.isEncoded && isPlainText(key, inner):
			s.warn(v.encodedTwice())
		}
	}
}

func hasAnyPart(key string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(strings.ToLower(key), part) })
}

// isPlainText reports whether decoded bytes are text that a person wrote. A random password hardly ever decodes to it.
func isPlainText(key string, text []byte) bool {
	const shortest = 4
	isCipherKey := slices.Contains([]int{16, 24, 32, 64}, len(text)) && hasAnyPart(key, "key", "secret")
	isBasicAuth := bytes.Contains(text, []byte(":")) && hasAnyPart(key, "auth")
	isOdd := func(r rune) bool { return r > '~' || r < ' ' && r != '\n' && r != '\t' && r != '\r' }
	return len(text) >= shortest && !isCipherKey && !isBasicAuth && !bytes.ContainsFunc(text, isOdd)
}
