package document

import (
	"bytes"
	"regexp"
	"sync"
	"unicode"

	"yamlsplit/internal/problem"
)

// MayHoldSecret reports whether the document's values must stay out of
// messages. It judges by the text, since a broken document has no tree, and
// errs towards hiding.
func (d *Document) MayHoldSecret() bool {
	d.secretOnce.Do(func() {
		d.secret = namesSecret(d.Text) ||
			!HasKind(d.Text) && (bytes.Contains(d.Text, []byte("data")) || namesSecret(d.LastObject))
	})
	return d.secret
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

// quote returns text for a message, or the stand-in if it could be part of a Secret.
func (d *Document) quote(text []byte, standIn string) string {
	if d.MayHoldSecret() {
		return standIn
	}
	return problem.Quote(string(text))
}

// Shown returns a scalar's text for a message, or "the value" if it could be part of a Secret.
func (n Node) Shown() string {
	if n.Kind() == String || n.Document().MayHoldSecret() {
		return n.Document().quote(n.Bytes(), "the value")
	}
	return n.Text()
}

// maskedExcerpt shows only the key that opens the node's line, if the tree confirms that it is one.
func (n Node) maskedExcerpt() problem.Excerpt {
	const hidden = "<hidden>"
	l := n.Document().lineAt(n.Offset())
	indent := len(l.before) - len(bytes.TrimLeft(l.before, " -"))
	start := n.Offset() - len(l.before) + indent
	for i := max(0, n.i-1); i < min(n.i+2, len(n.t.nodes)); i++ {
		key := Node{n.t, i}
		if key.Offset() != start || key.Kind() != String || !bytes.HasPrefix(n.t.src[start:], []byte(key.Text()+":")) {
			continue
		}
		if start == n.Offset() {
			return problem.Excerpt{Before: string(l.before), After: key.Text() + ": " + hidden}
		}
		return problem.Excerpt{Before: string(l.before[:indent]) + key.Text() + ": ", After: hidden}
	}
	return problem.Excerpt{}
}
