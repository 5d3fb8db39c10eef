package naming

import (
	"bytes"
	"encoding/hex"
	"hash"

	"gopkg.in/yaml.v3"

	"yamlsplit/internal/kube"
)

// checksum hashes a value encoded as YAML, so that names match kubectl-slice's.
func checksum(newHash func() hash.Hash) func(value) (string, error) {
	return func(v value) (string, error) {
		encoded, err := yaml.Marshal(unmarkedValue(v))
		h := newHash()
		h.Write(encoded)
		return hex.EncodeToString(h.Sum(nil)), err
	}
}

// asKubectlSliceReads returns the object as that program's checksums see it: trimmed, and then
// read by yaml.v3, which keeps nulls, takes "yes" for a string, and knows dates and numeric keys.
func asKubectlSliceReads(o *kube.Object) value {
	var v value
	if yaml.Unmarshal(bytes.TrimSpace(o.AppendYAML(nil)), &v) != nil {
		return toValue(o.Root)
	}
	return forTemplate(v)
}

// null is a mapping's null value. It prints as nothing, and a path may go through it.
type null map[string]value

func (null) String() string              { return "" }
func (null) MarshalYAML() (value, error) { return nil, nil }

func forTemplate(v value) value {
	switch v := v.(type) {
	case string:
		return withoutOwnSlash(v)
	case []value:
		for i, item := range v {
			v[i] = forTemplate(item)
		}
	case map[string]value:
		return entriesForTemplate(v)
	case map[value]value:
		return entriesForTemplate(v)
	}
	return v
}

func entriesForTemplate[Key comparable](entries map[Key]value) map[Key]value {
	fit := make(map[Key]value, len(entries))
	for key, v := range entries {
		if fitKey, ok := forTemplate(key).(Key); ok {
			key = fitKey
		}
		if v == nil {
			v = null(nil)
		}
		fit[key] = forTemplate(v)
	}
	return fit
}
