package secret

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"yamlsplit/internal/pattern"
)

// Values are texts that a message must not show, wherever they have been copied to. The zero value hides nothing.
type Values struct {
	secrets []string // the longest first, once isSorted is set
	// suspects are the values of an input that may hold a secret anywhere.
	suspects []string
	// public has the names that a message needs, although they may be part of a hidden value.
	public   map[string]bool
	isSorted bool
}

// Shorter text is hidden only in quotes, since it would also match the message's own words and numbers.
const (
	shortestSecret = 4
	shortestWord   = 8
)

var (
	quotedText = pattern.Lazy(`"(?:[^"\\]|\\.)*"|\B'[^']*'\B`)
	plainWord  = pattern.Lazy(`^[A-Z]?[a-z]+([A-Z][a-z]+)*$`)
	objectKey  = pattern.Lazy(`[^\s"]*/[^\s",]*`)
)

// Add adds a value that is known to be secret, in each form that a message could give it.
func (v *Values) Add(secret string) {
	if secret == "" {
		return
	}
	escaped := strconv.Quote(secret)
	v.secrets = append(v.secrets, base64.StdEncoding.EncodeToString([]byte(secret)), escaped[1:len(escaped)-1], secret)
	v.isSorted = false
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

// Replace puts a mark in place of each hidden value in another program's text, and of any quoted part of one.
func (v *Values) Replace(text, mark string) string {
	return v.replaceBare(v.replaceQuoted(text, mark), mark, true)
}

// ReplaceInSentence is like Replace, for our own messages. Those put the user's words in quotes
// or in an object's key, so a plain word anywhere else is the sentence's own.
func (v *Values) ReplaceInSentence(message, mark string) string {
	message = objectKey().ReplaceAllStringFunc(v.replaceQuoted(message, mark), func(key string) string {
		return v.replaceBare(key, mark, true)
	})
	return v.replaceBare(message, mark, false)
}

func (v *Values) replaceQuoted(message, mark string) string {
	return quotedText().ReplaceAllStringFunc(message, func(quoted string) string {
		text, err := strconv.Unquote(quoted)
		if err != nil {
			text = quoted[1 : len(quoted)-1]
		}
		if v.Hides(text) {
			return mark
		}
		return quoted
	})
}

func (v *Values) replaceBare(text, mark string, takesWords bool) string {
	if !v.isSorted { // a shorter secret must not cut a longer one in two
		slices.SortFunc(v.secrets, func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
		v.secrets = slices.Compact(v.secrets)
		v.isSorted = true
	}
	replace := func(value string) {
		switch {
		case !strings.Contains(text, value):
		case !plainWord().MatchString(value):
			text = strings.ReplaceAll(text, value, mark)
		case takesWords:
			text = replaceWord(text, value, mark)
		}
	}
	for _, secret := range v.secrets {
		if len(secret) >= shortestSecret {
			replace(secret)
		}
	}
	for _, suspect := range v.suspects {
		isWord := !strings.ContainsAny(suspect, "0123456789")
		isLong := len(suspect) >= shortestWord || len(suspect) >= shortestSecret && !isWord
		if isLong && !v.public[suspect] {
			replace(suspect)
		}
	}
	return text
}

// replaceWord leaves a word alone where it is part of a longer one.
func replaceWord(text, word, mark string) string {
	parts := strings.Split(text, word)
	replaced := parts[0]
	for i, after := range parts[1:] {
		last, _ := utf8.DecodeLastRuneInString(parts[i])
		next, _ := utf8.DecodeRuneInString(after)
		if unicode.IsLetter(last) || unicode.IsLetter(next) {
			replaced += word + after
		} else {
			replaced += mark + after
		}
	}
	return replaced
}

// Hides reports whether a text is a hidden value, holds one, or is a part of one.
func (v *Values) Hides(text string) bool {
	holdsText := func(value string) bool { return strings.Contains(value, text) }
	switch {
	case v.IsIn(text):
		return true
	case v.public[text], len(text) <= 1, strings.Trim(text, "-.: ") == "":
		return false
	}
	// A template or a hint may give the value in another case, or with other punctuation.
	plain := lettersOf(text)
	isRespelt := func(value string) bool {
		return len(value) >= shortestWord && len(value) <= 2*len(text) && !v.public[value] &&
			!plainWord().MatchString(value) &&
			len(lettersOf(value)) >= shortestSecret && strings.Contains(plain, lettersOf(value))
	}
	return slices.ContainsFunc(v.secrets, holdsText) || slices.ContainsFunc(v.suspects, holdsText) ||
		slices.ContainsFunc(v.secrets, isRespelt) || slices.ContainsFunc(v.suspects, isRespelt)
}

// IsIn reports whether a text is a known secret, or holds one. It is safe for concurrent use, until Replace is called.
func (v *Values) IsIn(text string) bool {
	return slices.ContainsFunc(v.secrets, func(secret string) bool {
		isWord := plainWord().MatchString
		return text == secret || len(secret) >= shortestSecret && strings.Contains(text, secret) &&
			(!isWord(secret) || replaceWord(text, secret, "") != text)
	})
}

func lettersOf(text string) string {
	return strings.Map(func(r rune) rune {
		if isWordRune(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}
