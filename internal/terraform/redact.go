package terraform

import (
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/pipeline"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/secret"
)

// Redactor takes values out of the messages that Terraform will print. The zero value hides nothing.
type Redactor struct {
	values     secret.Values
	hidesInput bool
}

// Hide adds a value that is known to be secret.
func (r *Redactor) Hide(value string) { r.values.Add(value) }

// HideInput adds every value of the sources, which must be InMemory. Terraform does not say which parts of a
// string are sensitive.
func (r *Redactor) HideInput(in *pipeline.Options) {
	r.hidesInput = true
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
				r.values.AddPublic(name)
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
		r.values.AddPublic(key.Text())
		r.addSuspects(value)
	}
	for item := range n.Items() {
		r.addSuspects(item)
	}
	if n.Kind() == document.String || n.Kind() == document.Number {
		r.values.AddSuspect(n.Text())
	}
}

// addWords takes text that has no tree. A word before a colon is a field's name.
func (r *Redactor) addWords(text string) {
	r.values.AddSuspect(text)
	for word := range strings.FieldsSeq(text) {
		if name, isKey := strings.CutSuffix(word, ":"); isKey {
			r.values.AddPublic(name)
		} else {
			r.values.AddSuspect(strings.Trim(word, `"'*&!,[]{}`))
		}
	}
}

// Redact returns the message without the hidden values, and without any quoted part of one.
func (r *Redactor) Redact(message string) string { return r.values.Replace(message, "(hidden)") }

// RedactProblem redacts a problem in place.
func (r *Redactor) RedactProblem(p *problem.Problem) {
	p.Message = r.Redact(p.Message)
	p.Hint = r.Redact(p.Hint)
	if r.hidesInput {
		p.Excerpt = problem.Excerpt{}
	}
}
