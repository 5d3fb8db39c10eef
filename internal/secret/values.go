package secret

import (
	"encoding/base64"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"yamlsplit/internal/pattern"
)

// Values are texts that a message must not show, wherever they have been copied to. The zero value hides nothing.
type Values struct {
	secrets []string
	// suspects are the values of an input that may hold a secret anywhere.
	suspects []string
	// public has the names that a message needs, although they may be part of a hidden value.
	public map[string]bool
}

// Shorter text is hidden only in quotes, since it would also match the message's own words and numbers.
const (
	shortestSecret = 4
	shortestWord   = 8
)

var quotedText = pattern.Lazy(`"(?:[^"\\]|\\.)*"|\B'[^']*'\B`)

// Add adds a value that is known to be secret, in each form that a message could give it.
func (v *Values) Add(secret string) {
	if secret == "" {
		return
	}
	escaped := strconv.Quote(secret)
	v.secrets = append(v.secrets, base64.StdEncoding.EncodeToString([]byte(secret)), escaped[1:len(escaped)-1], secret)
	if trimmed := strings.TrimSpace(secret); trimmed != secret {
		v.Add(trimmed)
	}
}

// AddSuspect adds a value that may be secret. Outside quotes it is not hidden if it could be an ordinary word.
func (v *Values) AddSuspect(text string) { v.suspects = append(v.suspects, text) }

// AddPublic keeps a name from being hidden only because a hidden value contains it.
func (v *Values) AddPublic(name string) {
	if v.public == nil {
		v.public = map[string]bool{}
	}
	v.public[name] = true
}

// Replace puts a mark in place of each hidden value in a message, and of any quoted part of one.
func (v *Values) Replace(message, mark string) string {
	message = quotedText().ReplaceAllStringFunc(message, func(quoted string) string {
		text, err := strconv.Unquote(quoted)
		if err != nil {
			text = quoted[1 : len(quoted)-1]
		}
		if v.Hides(text) {
			return mark
		}
		return quoted
	})
	for _, secret := range v.secrets {
		if len(secret) >= shortestSecret {
			message = strings.ReplaceAll(message, secret, mark)
		}
	}
	for _, suspect := range v.suspects {
		isWord := !strings.ContainsAny(suspect, "0123456789")
		isLong := len(suspect) >= shortestWord || len(suspect) >= shortestSecret && !isWord
		if isLong && !v.public[suspect] {
			message = strings.ReplaceAll(message, suspect, mark)
		}
	}
	return message
}

// Hides reports whether a text is a hidden value, holds one, or is a part of one.
func (v *Values) Hides(text string) bool {
	holdsText := func(value string) bool { return strings.Contains(value, text) }
	isInText := func(secret string) bool { return len(secret) >= shortestSecret && strings.Contains(text, secret) }
	switch {
	case slices.Contains(v.secrets, text), slices.ContainsFunc(v.secrets, isInText):
		return true
	case v.public[text], len(text) <= 1, strings.Trim(text, "-.: ") == "":
		return false
	}
	// A hint may offer the value in lower case, or with other punctuation.
	plain := lettersOf(text)
	isRespelt := func(secret string) bool {
		return len(plain) >= shortestSecret && len(secret) <= 2*len(text) && lettersOf(secret) == plain
	}
	return slices.ContainsFunc(v.secrets, holdsText) || slices.ContainsFunc(v.suspects, holdsText) ||
		slices.ContainsFunc(v.secrets, isRespelt)
}

func lettersOf(text string) string {
	return strings.Map(func(r rune) rune {
		if isWordRune(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}
