package naming

import (
	"crypto/sha1"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"strings"
	"text/template"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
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
		"env":          env,
		"str":          text,
		"trimPrefix":   trimPrefix,
		"trimSuffix":   trimSuffix,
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

func env(name value) string { return os.Getenv(strings.ToUpper(unmarked(text(name)))) }

// The next three find their places in the unmarked text, which is as long, and so keep the marks elsewhere.

func trimPrefix(prefix string, v value) string {
	s := text(v)
	if strings.HasPrefix(unmarked(s), unmarked(prefix)) {
		return s[len(prefix):]
	}
	return s
}

func trimSuffix(suffix string, v value) string {
	s := text(v)
	if strings.HasSuffix(unmarked(s), unmarked(suffix)) {
		return s[:len(s)-len(suffix)]
	}
	return s
}

func replace(old, replacement string, v value) string {
	s := text(v)
	if old == "" {
		return strings.ReplaceAll(s, old, replacement)
	}
	parts := strings.Split(unmarked(s), unmarked(old))
	at := 0
	for i, part := range parts {
		parts[i] = s[at : at+len(part)]
		at += len(part) + len(old)
	}
	return strings.Join(parts, replacement)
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
		if s, ok := args[i].(string); ok && strings.Contains(s, ownSlash) {
			args[i] = markedText(s)
		}
	}
	return fmt.Sprintf(format, args...)
}

func index(key string, m value) (value, error) {
	key = unmarked(key)
	var v value
	switch entries := m.(type) {
	case map[string]value:
		v = entries[key]
	case map[value]value:
		v = entries[key]
	}
	if v != nil {
		return v, nil
	}
	return nil, fmt.Errorf("there is no key %q", key)
}
