package document

import (
	"encoding/base64"
	"strings"
)

// tag is what an explicit tag asks of a scalar.
type tag uint8

const (
	noTag tag = iota
	strTag
	nullTag
	boolTag
	intTag
	floatTag
	binaryTag
	mergeTag
)

// tags are the ones that can be dropped from JSON with no loss of meaning.
var tags = map[string]tag{
	"!!str": strTag, "!!null": nullTag, "!!bool": boolTag, "!!int": intTag, "!!float": floatTag,
	"!!binary": binaryTag, "!!merge": mergeTag, "!!timestamp": strTag,
	"!!map": strTag, "!!seq": strTag, "!!set": strTag, "!!omap": strTag, "!!pairs": strTag,
}

// readTagged types a scalar by its tag, and reports whether the text fits it.
func (r *resolver) readTagged(t tag, text string) (scalar, bool) {
	switch s := r.readPlain(text); t {
	case nullTag:
		return s, s.kind == Null
	case boolTag:
		return s, s.kind == Bool
	case intTag:
		return s, s.kind == Number && !s.isFloat
	case floatTag:
		if r.kubernetes && s.kind == Number && !s.isFloat {
			return kubernetesFloat(s.text)
		}
		return s, s.kind == Number
	case binaryTag:
		if r.kubernetes {
			data, err := base64.StdEncoding.DecodeString(text)
			// As in kubectl, each byte that is not UTF-8 becomes U+FFFD.
			return scalar{kind: String, text: strings.Map(func(r rune) rune { return r }, string(data))}, err == nil
		}
	default:
	}
	return scalar{kind: String, text: text}, true
}
