package naming

import (
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"os"
	"strings"
	"text/template"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
	"gopkg.in/yaml.v3"
)

// functions are kubectl-slice's, with its names and its order of arguments:
// the value comes last, so that it can be piped in.
func functions() template.FuncMap {
	lower, upper := onText(strings.ToLower), onText(strings.ToUpper)
	return template.FuncMap{
		"lower": lower, "lowercase": lower, "upper": upper, "uppercase": upper,
		"title":        onText(func(s string) string { return cases.Title(language.English).String(s) }),
		"trim":         onText(strings.TrimSpace),
		"dottodash":    onText(strings.NewReplacer(".", "-").Replace),
		"dottounder":   onText(strings.NewReplacer(".", "_").Replace),
		"alphanumify":  onText(keepAlphanumeric("")),
		"alphanumdash": onText(keepAlphanumeric("-")),
		"env":          onText(func(name string) string { return os.Getenv(strings.ToUpper(name)) }),
		"str":          text,
		"trimPrefix":   func(prefix string, v value) string { return strings.TrimPrefix(text(v), prefix) },
		"trimSuffix":   func(suffix string, v value) string { return strings.TrimSuffix(text(v), suffix) },
		"replace":      replace,
		"default":      fallback,
		"required":     required,
		"printf":       sprintf, "sprintf": sprintf,
		"sha1sum": checksum(sha1.New), "sha256sum": checksum(sha256.New),
		"index": index,
		"indexOrEmpty": func(key string, m value) value {
			v, _ := index(key, m)
			return fallback("", v)
		},
	}
}

func text(v value) string {
	if v == nil {
		return ""
	}
	return fmt.Sprint(v)
}

func onText(f func(string) string) func(value) string {
	return func(v value) string { return f(text(v)) }
}

func keepAlphanumeric(others string) func(string) string {
	return func(s string) string {
		return strings.Map(func(r rune) rune {
			if r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' || strings.ContainsRune(others, r) {
				return r
			}
			return -1
		}, s)
	}
}

func replace(old, replacement string, v value) string {
	if strings.Contains(old, "/") {
		v = strings.ReplaceAll(text(v), ownSlash, "/")
	}
	return strings.ReplaceAll(text(v), old, replacement)
}

func fallback(otherwise, v value) value {
	if text(v) == "" {
		return otherwise
	}
	return v
}

func required(v value) (value, error) {
	if text(v) == "" {
		return nil, errors.New("a required value is missing or empty")
	}
	return v, nil
}

func sprintf(format string, args ...value) string {
	for i := range args {
		args[i] = fallback("", args[i])
	}
	return fmt.Sprintf(format, args...)
}

// checksum hashes a value encoded as YAML, so that names match kubectl-slice's.
func checksum(newHash func() hash.Hash) func(value) (string, error) {
	return func(v value) (string, error) {
		if s, ok := v.(string); ok {
			v = strings.ReplaceAll(s, ownSlash, "/")
		}
		encoded, err := yaml.Marshal(v)
		h := newHash()
		h.Write(encoded)
		return hex.EncodeToString(h.Sum(nil)), err
	}
}

func index(key string, m value) (value, error) {
	entries, _ := m.(map[string]value)
	if v, ok := entries[key]; ok {
		return v, nil
	}
	return nil, fmt.Errorf("there is no key %q", key)
}
