// Package edit owns the changes that the user asks for in objects: cleaning an
// export, dropping labels and annotations, trimming Secrets, and sorting keys.
package edit

import (
	"slices"

	"yamlsplit/internal/document"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/problem"
)

// Options is the edits, as the user gives them.
type Options struct {
	Clean, TrimSecrets, SortKeys bool
	DropLabels, DropAnnotations  []string // globs on keys
}

// Editor makes the edits of one run. Apply and Observe may be called on any goroutine. Record is called on
// one, in the order of the input. A nil Editor changes nothing.
type Editor struct {
	options Options
	leftOut tally
	labels  ledger
}

// New checks the options. It returns nil if they ask for nothing.
func New(options Options) (*Editor, error) {
	globs := slices.Concat(options.DropLabels, options.DropAnnotations)
	if !options.Clean && !options.TrimSecrets && !options.SortKeys && len(globs) == 0 {
		return nil, nil
	}
	if err := kube.CheckGlobs(globs); err != nil {
		return nil, err
	}
	labels := ledger{droppedFrom: map[label]string{}, needed: map[label]need{}}
	leftOut := tally{made: map[string]int{}, finished: map[string]int{}}
	return &Editor{options: options, leftOut: leftOut, labels: labels}, nil
}

// Fresh returns an Editor that makes the same edits in another run.
func (e *Editor) Fresh() *Editor {
	if e == nil {
		return nil
	}
	fresh, _ := New(e.options) // they have been checked
	return fresh
}

// Report is what Record must know of an object. It refers to no node, so it may be kept.
type Report struct {
	// LeftOut is set if the object is to be left out.
	LeftOut bool

	omissions []omission
	dropped   []droppedLabel
	needs     []need
}

// Apply edits an object that is selected.
func (e *Editor) Apply(o *kube.Object) *Report {
	if e == nil {
		return nil
	}
	var r Report
	var gone []document.Node
	members := membersOf(o)
	for _, member := range members {
		gone = append(gone, e.toRemove(member, &r)...)
	}
	r.LeftOut = len(r.omissions) > 0 && len(r.omissions) == len(members)
	if r.LeftOut {
		return &r
	}
	if len(gone) > 0 {
		o.Edit(o.Root.Without(gone))
	}
	if e.options.TrimSecrets {
		o.TrimSecret()
	}
	if e.options.SortKeys {
		sortKeys(o)
	}
	return &r
}

// SortsKeys reports whether the output's own mappings should be sorted too.
func (e *Editor) SortsKeys() bool { return e != nil && e.options.SortKeys }

func sortKeys(o *kube.Object) {
	switch sorted := o.Root.WithSortedKeys(); {
	case sorted.IsIdentical(o.Root):
	case !o.Root.Get("sops", "mac").IsNull():
		o.Warn(o.Root.Problem("these keys are not sorted, since SOPS would then refuse to decrypt the document", ""))
	case o.Document().HasCollectionKey():
		o.Warn(o.Root.Problem("these keys are not sorted, since one of the document's keys is a list or a mapping", ""))
	default:
		o.Edit(sorted)
	}
}

// Observe takes note of an object that is not selected, since its selectors count all the same.
func (e *Editor) Observe(o *kube.Object) *Report {
	if e == nil {
		return nil
	}
	var r Report
	for _, member := range membersOf(o) {
		r.needs = append(r.needs, e.needsOf(member)...)
	}
	return &r
}

// membersOf returns the object or, if it is a List that was kept whole, its items.
func membersOf(o *kube.Object) []*kube.Object {
	if !o.HoldsItems() {
		return []*kube.Object{o}
	}
	var members []*kube.Object
	for _, item := range o.Items() {
		members = append(members, membersOf(item)...)
	}
	return members
}

func (e *Editor) toRemove(o *kube.Object, r *Report) (gone []document.Node) {
	if !o.IsKubernetes() {
		return nil
	}
	if e.options.Clean {
		if why, isLeftOut := omissionOf(o); isLeftOut {
			r.omissions = append(r.omissions, why)
			return []document.Node{o.Root}
		}
		gone = o.WrittenByCluster()
	}
	if len(e.options.DropLabels)+len(e.options.DropAnnotations) == 0 {
		return gone
	}
	for i, metadata := range append([]document.Node{o.Root.Get("metadata")}, o.TemplateMetadata()...) {
		gone = append(gone, matching(metadata.Get("annotations"), e.options.DropAnnotations)...)
		for _, label := range matching(metadata.Get("labels"), e.options.DropLabels) {
			gone = append(gone, label)
			r.dropped = append(r.dropped, newDroppedLabel(o, label, i > 0))
		}
	}
	r.needs = append(r.needs, e.needsOf(o)...)
	return gone
}

// matching returns the values whose keys match a glob.
func matching(mapping document.Node, globs []string) (values []document.Node) {
	for key, value := range mapping.Pairs() {
		if kube.MatchAny(globs, key.Text()) {
			values = append(values, value)
		}
	}
	return values
}

// Record takes in a Report, which may be nil. It fails once a dropped label is known to be needed.
func (e *Editor) Record(r *Report) *problem.Problem {
	if r == nil {
		return nil
	}
	e.leftOut.add(r.omissions)
	return e.labels.add(r.dropped, r.needs)
}

// Summary returns the lines that count the objects which were left out.
func (e *Editor) Summary() []string {
	if e == nil {
		return nil
	}
	return e.leftOut.summary()
}
