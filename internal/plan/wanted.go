package plan

import (
	"slices"

	"yamlsplit/internal/document"
	"yamlsplit/internal/gitops"
	"yamlsplit/internal/render"
	"yamlsplit/internal/repo"
)

// This file decides which deployments concern the inputs.

// isNeeded reports whether a deployment is wanted, or may lead to one that is.
func (p *planner) isNeeded(r *Result) bool {
	mayDeploy := r.Chart != nil && p.renderer != nil && !r.IsTest && r.Chart.Chart.MayWrite(gitops.Clues)
	return r.isWanted || r.Set != nil || p.hasDeployers(r.Uses) || mayDeploy
}

// isWanted reports whether a deployment reads an input, or takes a setting from one.
func (p *planner) isWanted(r *Result) bool {
	for file := range r.Uses {
		if p.inputs[file] {
			return true
		}
	}
	isInput := func(file string) bool { return p.inputs[file] }
	switch {
	case slices.ContainsFunc(r.Reads, isInput), r.Chart != nil && p.isInputChart(r.Chart.Chart):
		return true
	case r.Build != nil &&
		slices.ContainsFunc(p.builder.MayReadMore(*r.Build), func(f string) bool { return p.inputFolders[f] }):
		return true
	case r.Owner == nil:
		return false
	case r.Above == nil && p.inputs[r.Owner.File()],
		r.Above != nil && r.Above.isWanted && (p.IsWhole || r.Above.Set != nil):
		return true
	case r.Above != nil && r.Above.isWanted && p.isPatchedByInput(r.Above): // what a patch deletes cannot be traced
		return true
	}
	return slices.ContainsFunc(append(r.Settings, r.Owner.Root.FirstKey()), p.isFromInput)
}

// isFromInput reports whether an input wrote any part of a value.
func (p *planner) isFromInput(n document.Node) bool {
	if maker := p.makers[p.Outputs.Of(n)]; maker != nil && !maker.isWanted {
		return false
	}
	for part := range n.Scalars() {
		source := p.Outputs.Source(render.At(part))
		if source.Copied != nil && p.inputs[source.Copied.File] {
			return true
		}
		file := source.Origin.File
		if p.inputs[file] || p.InputCharts[p.tree.ChartOf(file)] {
			return true
		}
	}
	return false
}

// isPatchedByInput reports whether an input is one of a build's patches or kustomizations, or gives it a setting.
func (p *planner) isPatchedByInput(r *Result) bool {
	if r.isPatched == nil {
		r.isPatched = new(slices.ContainsFunc(r.Settings, p.isFromInput))
		for file, use := range r.Uses {
			mayPatch := use.IsPatch || repo.IsKustomization(file)
			*r.isPatched = *r.isPatched || mayPatch && p.inputs[file]
		}
	}
	return *r.isPatched
}

// looksAtInput reports whether an ApplicationSet's generators look where an input lies.
func (p *planner) looksAtInput(r *Result) bool {
	return r.Set != nil &&
		slices.ContainsFunc(r.Set.Folders, func(folder string) bool { return p.inputFolders[folder] })
}
