package terraform

import (
	"encoding/base64"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/pipeline"
	"yamlsplit/internal/problem"
)

// Redactor takes values out of the messages that Terraform will print. The zero value hides nothing.
type Redactor struct {
	secrets []string
	// suspects are the values of an input that may hold a sensitive one anywhere.
	suspects []string
	// public has that input's field names and the objects' names, which a message needs.
	public map[string]bool
}

const redacted = "(hidden)"

// Shorter text is hidden only in quotes, since it would also match the message's own words and numbers.
const (
	shortestSecret = 4
	shortestWord   = 8
)

var quotedText = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|\B'[^']*'\B`)

// Hide adds a value that is known to be secret.
func (r *Redactor) Hide(secret string) {
	if secret == "" {
		return
	}
	escaped := strconv.Quote(secret)
	r.secrets = append(r.secrets, base64.StdEncoding.EncodeToString([]byte(secret)), escaped[1:len(escaped)-1], secret)
	if trimmed := strings.TrimSpace(secret); trimmed != secret {
		r.Hide(trimmed)
	}
}

// HideInput adds every value of the sources, which must be InMemory. Terraform does not say which parts of a
// string are sensitive.
func (r *Redactor) HideInput(in *pipeline.Options) {
	r.public = map[string]bool{}
	reading := pipeline.Options{
		Sources: in.Sources, MaxDocumentSize: in.MaxDocumentSize, Workers: 1,
		Warn: func(*problem.Problem) {}, Progress: func(int) {},
	}
	isBroken := false
	err := pipeline.Run(&reading, &pipeline.Stage[document.Node]{
		IgnoresKeys: true,
		Work: func(dst []byte, o *kube.Object) ([]byte, document.Node, error) {
			return dst, o.Root.Clone(), nil
		},
		Emit: func(item *pipeline.Item[document.Node]) error {
			for _, name := range []string{item.APIVersion, item.Kind, item.Namespace, item.Name} {
				r.public[name] = true
			}
			r.addSuspects(item.Value)
			return nil
		},
		Lint: true, Report: func(*problem.Problem) { isBroken = true },
	})
	if isBroken || err != nil {
		for _, source := range in.Sources {
			text, _ := source.Read(maxInputSize) // it is in memory
			r.addWords(string(text))
		}
	}
}

func (r *Redactor) addSuspects(n document.Node) {
	for key, value := range n.Pairs() {
		r.public[key.Text()] = true
		r.addSuspects(value)
	}
	for item := range n.Items() {
		r.addSuspects(item)
	}
	if n.Kind() == document.String || n.Kind() == document.Number {
		r.suspects = append(r.suspects, n.Text())
	}
}

// addWords takes text that has no tree. A word before a colon is a field's name.
func (r *Redactor) addWords(text string) {
	r.suspects = append(r.suspects, text)
	for word := range strings.FieldsSeq(text) {
		if name, isKey := strings.CutSuffix(word, ":"); isKey {
			r.public[name] = true
		} else {
			r.suspects = append(r.suspects, strings.Trim(word, `"'*&!,[]{}`))
		}
	}
}

// Redact returns the message without the hidden values, and without any quoted part of one.
func (r *Redactor) Redact(message string) string {
	message = quotedText.ReplaceAllStringFunc(message, func(quoted string) string {
		text, err := strconv.Unquote(quoted)
		if err != nil {
			text = quoted[1 : len(quoted)-1]
		}
		if r.isHidden(text) {
			return redacted
		}
		return quoted
	})
	for _, secret := range r.secrets {
		if len(secret) >= shortestSecret {
			message = strings.ReplaceAll(message, secret, redacted)
		}
	}
	for _, suspect := range r.suspects {
		isWord := !strings.ContainsAny(suspect, "0123456789")
		isLong := len(suspect) >= shortestWord || len(suspect) >= shortestSecret && !isWord
		if isLong && !r.public[suspect] {
			message = strings.ReplaceAll(message, suspect, redacted)
		}
	}
	return message
}

func (r *Redactor) isHidden(text string) bool {
	holdsText := func(value string) bool { return strings.Contains(value, text) }
	isInText := func(secret string) bool { return len(secret) >= shortestSecret && strings.Contains(text, secret) }
	switch {
	case slices.Contains(r.secrets, text), slices.ContainsFunc(r.secrets, isInText):
		return true
	case r.public[text], len(text) <= 1, strings.Trim(text, "-.: ") == "":
		return false
	}
	return slices.ContainsFunc(r.secrets, holdsText) || slices.ContainsFunc(r.suspects, holdsText)
}

// RedactProblem redacts a problem in place.
func (r *Redactor) RedactProblem(p *problem.Problem) {
	p.Message = r.Redact(p.Message)
	p.Hint = r.Redact(p.Hint)
	if r.public != nil {
		p.Excerpt = problem.Excerpt{}
	}
}
