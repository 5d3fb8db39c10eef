package document

import (
	"bytes"
	"cmp"
	"slices"

	"yamlsplit/internal/problem"
	"yamlsplit/internal/syntax"
)

// DeferredProblem is a problem that parsing goes past. Each command decides whether to report it.
type DeferredProblem struct {
	Kind          DeferredKind
	Offset        int
	Field         string // the key whose value it concerns, if any
	Message, Hint string
}

// DeferredKind is what a DeferredProblem is about.
type DeferredKind uint8

// The kinds of deferred problem.
const (
	Conflict   DeferredKind = iota // a key repeated with another value; the tree has the last
	Repeat                         // a key repeated harmlessly
	DroppedTag                     // an application's tag that JSON will lack
	Ambiguity                      // kubectl and YAML 1.2 read it differently
	Misread                        // valid YAML that kubectl refuses or misreads
	deferredKinds
)

// mostDeferred bounds the deferred problems of one kind on one document.
const mostDeferred = 10_000

// wants reports whether another deferred problem of this kind would be kept, and so is worth wording.
func (r *resolver) wants(kind DeferredKind) bool {
	return (r.parser.Lint || kind == Conflict || kind == DroppedTag) && r.counts[kind] < mostDeferred
}

func (r *resolver) report(kind DeferredKind, offset int, message, hint string) {
	r.addDeferred(DeferredProblem{Kind: kind, Offset: offset, Message: message, Hint: hint})
}

func (r *resolver) addDeferred(deferred DeferredProblem) {
	if r.wants(deferred.Kind) {
		r.doc.Deferred = append(r.doc.Deferred, deferred)
		r.counts[deferred.Kind]++
	}
}

// reportForms reports a form once for each value: one remedy serves for all.
func (r *resolver) reportForms() {
	for i, form := range r.Forms {
		if !r.wants(Misread) {
			return
		}
		if i > 0 && r.Forms[i-1].Kind == form.Kind && r.Forms[i-1].From < form.From &&
			!bytes.ContainsAny(r.Src[r.Forms[i-1].From:form.From], "\n,") {
			continue
		}
		message, hint := form.Words()
		r.report(Misread, int(form.From), message, hint)
	}
}

// TabAboveContent returns the problem of a line that starts with a tab before a document's content, or nil.
func TabAboveContent(origin *problem.Origin) *problem.Problem {
	offset := origin.TabAboveContent()
	if offset < 0 {
		return nil
	}
	message, hint := syntax.Form{Kind: syntax.TabOpensLine}.Words()
	p := origin.Problem(offset, message, hint)
	p.Rule = problem.KubectlMisreads
	return p
}

// sortDeferred also drops those that an alias's copy repeats from its anchor.
func (d *Document) sortDeferred() {
	slices.SortStableFunc(d.Deferred,
		func(a, b DeferredProblem) int { return cmp.Or(a.Offset-b.Offset, int(a.Kind)-int(b.Kind)) })
	d.Deferred = slices.Compact(d.Deferred)
}
