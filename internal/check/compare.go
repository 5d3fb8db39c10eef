package check

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"yamlsplit/internal/change"
	"yamlsplit/internal/check/rule"
	"yamlsplit/internal/gitops"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/plan"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/render/helm"
	"yamlsplit/internal/secret"
	"yamlsplit/internal/unchecked"
)

// This file gives package change both sides, and takes what it finds.

// compare gives each input its updates, and keeps the deletions.
func (r *run) compare(base *run) {
	found := change.Compare(change.Sides{
		Base: base.parts(r), Head: r.parts(base), IsExport: r.isBaseExport, Reading: r.reading,
	})
	for name, updates := range found.Updates {
		if in := r.Input(name); in != nil {
			in.Updates = updates
		}
	}
	for _, deletion := range found.Deletions {
		f := &finding{Problem: deletion, by: base.outputs[deletion.File]}
		if base.moveToSource(f) && base.IsOn(f.Problem, base.isOffIn(f)) &&
			(f.path == "" || !r.Tree.IsLeftOut(f.path)) {
			r.deletions = append(r.deletions, f.Problem)
		}
	}
	byObject := func(a, b *problem.Problem) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, cmp.Compare(a.Key, b.Key))
	}
	slices.SortStableFunc(r.deletions, byObject) // several clusters may lose one object
	r.deletions = slices.CompactFunc(r.deletions, func(a, b *problem.Problem) bool { return byObject(a, b) == 0 })
	hide := hiderOf(r, base)
	for _, item := range found.Unchecked {
		r.notCompared = append(r.notCompared, unchecked.One(item.Reason, hide(item.What), hide(item.Detail)))
	}
	for _, folder := range base.Tree.LackingSubmodules() {
		r.notCompared = append(r.notCompared,
			unchecked.One(unchecked.NotCompared, r.Tree.Shown(folder), "the submodule's earlier commit is not here"))
	}
}

// parts returns what the run's inputs deploy. The other run is the other side of the change.
func (r *run) parts(other *run) (parts []*change.Part) {
	byOwner := map[*gitops.Object]*change.Part{}
	byResult := map[*plan.Result]*change.Part{}
	results := slices.Concat(r.plan.Results, r.plan.Others)
	for i, result := range results {
		part := byOwner[result.Owner]
		if part == nil || result.Owner == nil {
			part = &change.Part{
				Deployment: result.Deployment, IsOff: r.isSwitchedOff(result), IsWanted: true,
				IsUnlisted:      result.Above == nil && isUnlisted(r, &finding{by: result}),
				IsEntryUnshared: !other.Tree.IsFile(result.EntryFile()),
			}
			byOwner[result.Owner] = part
			parts = append(parts, part)
		}
		byResult[result] = part
		part.IsWanted = part.IsWanted && i < len(r.plan.Results)
		addResult(part, result)
	}
	for _, result := range results {
		byResult[result].Parent = byResult[result.Above]
	}
	return slices.Concat(parts, r.looseFiles(other), r.streams())
}

func addResult(part *change.Part, result *plan.Result) {
	for _, output := range result.Outputs {
		part.Inputs = append(part.Inputs, change.Input{
			Name: output.Name, Text: output.Text, IsOutput: true, HasVariables: result.HasVariables,
			Secrets: output.Secrets,
		})
	}
	for _, item := range result.Unchecked {
		part.Lacks = append(part.Lacks, item.Reason)
	}
	part.LeftOut = append(part.LeftOut, result.LeftOut...)
	part.ChartOutput = result.ChartOutput()
}

// looseFiles returns the files that no deployment reads, less those that the other side has as they are.
func (r *run) looseFiles(other *run) (parts []*change.Part) {
	for _, path := range slices.Sorted(maps.Keys(r.files)) {
		f, twin := r.files[path], other.files[path]
		isSame := twin != nil && twin.isLoose() && !r.Tree.Differs(path) && !other.Tree.Differs(path)
		if f.isLoose() && !isSame && helm.Owner(r.Tree, path) == "" {
			part := loosePart(f.Source.Name, filepath.Dir(path), r.textOf(f), true)
			part.IsEntryUnshared = !other.Tree.IsFile(path)
			part.IsOff = r.Tree.IsBesideKustomization(path)
			parts = append(parts, part)
		}
	}
	return parts
}

func (r *run) textOf(f *file) []byte {
	if text := f.Source.Text(); text != nil {
		return text
	}
	return r.Tree.ReadWhole(f.path)
}

func (f *file) isLoose() bool { return f.Role == rule.Manifest && f.isAsked && !f.Source.IsPrivate }

// streams have no cluster in common with anything.
func (r *run) streams() (parts []*change.Part) {
	for _, source := range r.sources {
		if source.IsStream() {
			parts = append(parts, loosePart(source.Name, "\x00"+source.Name, source.Text(), false))
		}
	}
	return parts
}

func loosePart(name, cluster string, text []byte, hasVariables bool) *change.Part {
	return &change.Part{
		Deployment: &gitops.Deployment{Delivery: kube.Delivery{Cluster: cluster}}, File: name, IsWanted: true,
		Inputs: []change.Input{{Name: name, Text: text, HasVariables: hasVariables}},
	}
}

// hiderOf is like hider, for a text that may be about any deployment of some runs.
func hiderOf(runs ...*run) func(string) string {
	secrets := sync.OnceValue(func() []*secret.Values {
		all := map[*secret.Values]bool{}
		for _, r := range runs {
			for _, result := range r.plan.Results {
				for _, values := range r.plan.SecretsOf(result) {
					all[values] = true
				}
			}
		}
		return slices.Collect(maps.Keys(all))
	})
	return func(text string) string { return (&problem.Problem{Key: text, Secrets: secrets()}).Redacted().Key }
}
