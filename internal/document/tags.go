package document

import (
	"encoding/base64"
	"strings"

	"yamlsplit/internal/syntax"
)

// readTagged types a scalar by its tag, and reports whether the text fits it.
func (r *resolver) readTagged(t syntax.Tag, text string) (scalar, bool) {
	switch s := r.readPlain(text); t {
	case syntax.NullTag:
		return s, s.kind == Null
	case syntax.BoolTag:
		return s, s.kind == Bool
	case syntax.IntTag:
		return s, s.kind == Number && !s.isFloat
	case syntax.FloatTag:
		if r.kubernetes && s.kind == Number && !s.isFloat {
			return kubernetesFloat(s.text)
		}
		return s, s.kind == Number
	case syntax.BinaryTag:
		if r.kubernetes {
			data, err := base64.StdEncoding.DecodeString(text)
			// As in kubectl, each byte that is not UTF-8 becomes U+FFFD.
			return scalar{kind: String, text: strings.Map(func(r rune) rune { return r }, string(data))}, err == nil
		}
	default:
	}
	return scalar{kind: String, text: text}, true
}
