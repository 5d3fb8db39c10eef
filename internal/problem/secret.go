package problem

import (
	"bytes"
	"regexp"
	"sync"
	"unicode"
)

// MayHoldSecret reports whether the document's values must stay out of
// messages. It judges by the text, since a broken document has no tree, and
// errs towards hiding.
func (o *Origin) MayHoldSecret() bool {
	o.secretOnce.Do(func() {
		o.secret = namesSecret(o.Text) ||
			!HasKind(o.Text) && (bytes.Contains(o.Text, []byte("data")) || namesSecret(o.LastObject))
	})
	return o.secret
}

// HasKind reports whether a piece's text may have a kind of its own, and so is fit for Input.LastObject.
func HasKind(text []byte) bool {
	return bytes.Contains(text, []byte("kind"))
}

// secretKind matches a kind that ends in Secret however it is punctuated, and
// the value Secret under any key.
var secretKind = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i:kind\W*([&!]\S*\s+)?\w*secret)|[:"'\s]Secret(List)?["']?\s*[\r\n,}#]`)
})

func namesSecret(text []byte) bool {
	if bytes.Contains(text, []byte("stringData")) {
		return true
	}
	// Run the expression only where its fixed words stand: it is far slower than the searches.
	for _, word := range []string{"cret", "CRET"} {
		for from := 0; ; {
			k := bytes.Index(text[from:], []byte(word))
			if k < 0 {
				break
			}
			from += k + len(word)
			before, after := text[max(0, from-60):from], text[from:min(len(text), from+20)]
			mayBeKind := bytes.Contains(before, []byte("ind")) || bytes.Contains(before, []byte("IND"))
			mayBeValue := bytes.HasSuffix(before, []byte("Secret")) && !opensWord(bytes.TrimLeft(bytes.TrimPrefix(after, []byte("List")), " "))
			if (mayBeKind || mayBeValue) && secretKind().Match(text[from-len(before):from+len(after)]) {
				return true
			}
		}
	}
	return false
}

func opensWord(text []byte) bool { return len(text) > 0 && unicode.IsLetter(rune(text[0])) }

// Quote returns text for a message, or the stand-in if it could be part of a Secret.
func (o *Origin) Quote(text []byte, standIn string) string {
	if o.MayHoldSecret() {
		return standIn
	}
	return Quote(string(text))
}
