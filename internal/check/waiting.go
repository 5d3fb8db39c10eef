package check

import (
	"bytes"

	"yamlsplit/internal/document"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/problem"
)

// waiting is a custom resource that is judged when the input has ended, since its CRD may be yet to come.
type waiting struct {
	key string
	// A document is kept as a copy of its text, which is smaller than its tree and
	// lets go of the input around it. A List's item shares its text, and is kept as a tree.
	input   problem.Input
	options document.Options
	item    *kube.Object
}

func keepWaiting(o *kube.Object) *waiting {
	if o.InList {
		item := *o
		item.Root = o.Root.Clone()
		return &waiting{item: &item}
	}
	w := &waiting{input: o.Document().Input, options: o.Document().Options}
	w.input.Text = bytes.Clone(w.input.Text)
	return w
}

func (w *waiting) object(parser *document.Parser) *kube.Object {
	if w.item != nil {
		return w.item
	}
	parser.Options = w.options
	doc, _ := parser.Parse(w.input) // it has been read once
	return &kube.Object{ID: kube.Identify(doc.Root), Root: doc.Root, From: doc.From, To: doc.To}
}

// judgeWaiting runs the rules for single objects on those that waited. The gatherers have seen them already.
func (r *run) judgeWaiting() {
	parser := new(document.Parser)
	s := new(subject)
	for _, w := range r.waiting {
		s.take(w.object(parser), r.Cluster, true)
		var v verdict
		r.inspect(s, &v)
		r.addFindings(v, s.ID, w.key)
	}
	r.waiting = nil
}
