package document

import (
	"bytes"
	"cmp"
	"slices"

	"yamlsplit/internal/problem"
	"yamlsplit/internal/syntax"
)

// Remark is something in a document that a command may want to report.
type Remark struct {
	Kind          RemarkKind
	Offset        int
	Field         string // the key whose value it concerns, if any
	Message, Hint string
}

// RemarkKind is what a Remark is about.
type RemarkKind uint8

// The kinds of remark.
const (
	Conflict   RemarkKind = iota // a key repeated with another value; the tree has the last
	Repeat                       // a key repeated harmlessly
	DroppedTag                   // an application's tag that JSON will lack
	Ambiguity                    // kubectl and YAML 1.2 read it differently
	Misread                      // valid YAML that kubectl refuses or misreads
	remarkKinds
)

// mostRemarks bounds the remarks of one kind on one document.
const mostRemarks = 10_000

// wants reports whether another remark of this kind would be kept, and so is worth wording.
func (r *resolver) wants(kind RemarkKind) bool {
	return (r.parser.Lint || kind == Conflict || kind == DroppedTag) && r.remarked[kind] < mostRemarks
}

func (r *resolver) remark(kind RemarkKind, offset int, message, hint string) {
	r.addRemark(Remark{Kind: kind, Offset: offset, Message: message, Hint: hint})
}

func (r *resolver) addRemark(remark Remark) {
	if r.wants(remark.Kind) {
		r.doc.Remarks = append(r.doc.Remarks, remark)
		r.remarked[remark.Kind]++
	}
}

// remarkOnForms reports a form once for each value: one remedy serves for all.
func (r *resolver) remarkOnForms() {
	for i, form := range r.Forms {
		if !r.wants(Misread) {
			return
		}
		if i > 0 && r.Forms[i-1].Kind == form.Kind && r.Forms[i-1].From < form.From &&
			!bytes.ContainsAny(r.Src[r.Forms[i-1].From:form.From], "\n,") {
			continue
		}
		message, hint := form.Words()
		r.remark(Misread, int(form.From), message, hint)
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

// sortRemarks also drops those that an alias's copy repeats from its anchor.
func (d *Document) sortRemarks() {
	slices.SortStableFunc(d.Remarks,
		func(a, b Remark) int { return cmp.Or(a.Offset-b.Offset, int(a.Kind)-int(b.Kind)) })
	d.Remarks = slices.Compact(d.Remarks)
}
