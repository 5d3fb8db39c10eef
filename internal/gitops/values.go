package gitops

import (
	"cmp"
	"errors"

	"yamlsplit/internal/document"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/render/helm"
	"yamlsplit/internal/repo"
)

// This file has what Flux and Argo CD do alike for a chart.

// hasChart reports whether the deployment's folder has a chart, and records an error if not.
func (r *Reader) hasChart(d *Deployment, at document.Node) bool {
	if !r.tree.IsChart(d.Folder) {
		d.fail(at, problem.MissingPath, "the folder "+problem.Quote(d.Source.Path)+" has no Chart.yaml",
			"correct the path")
	}
	return r.tree.IsChart(d.Folder)
}

// deployChart completes a release that has its chart.
func (r *Reader) deployChart(d *Deployment, release *helm.Release) {
	d.title = release.Chart.Title() + " with the values of " + d.title
	d.Chart = release
	release.Title = d.title
	release.At = d.take(cmp.Or(d.Owner.Root.Get("metadata", "name"), d.Owner.Root.FirstKey()))
	release.From = r.from(d)
}

// keepProblemsOf takes the values that cannot be read. They fail a release whether or not its chart is here.
func (d *Deployment) keepProblemsOf(release *helm.Release) {
	for _, values := range release.Values {
		if values.Problem != nil {
			p := *values.Problem
			d.Problems = append(d.Problems, p.Under(cmp.Or(p.Rule, problem.Helm), 0))
		}
	}
}

// valuesFile is a file of values that a deployer names.
type valuesFile struct {
	top, path  string
	at         document.Node
	isOptional bool
}

func (r *Reader) addValuesFile(d *Deployment, release *helm.Release, f valuesFile) {
	if r.hasValuesFile(d, f) {
		release.Add(helm.ReadValues(r.tree, r.gate(d), r.tree.Resolve(f.path)))
	} else if !f.isOptional || r.mayBeElsewhere(d, f) {
		release.HasUnknownValues = true
	}
}

// mayBeElsewhere reports whether a deployer may get a file that is not in the checkout.
func (r *Reader) mayBeElsewhere(d *Deployment, f valuesFile) bool {
	return helm.HasVariable(f.path) || r.artifactOf(d, f.top).Adds(f.path) ||
		!r.tree.IsFile(f.path) && r.tree.IsInMissingSubmodule(f.path)
}

// hasValuesFile records an error if the deployer surely lacks a file that it needs.
func (r *Reader) hasValuesFile(d *Deployment, f valuesFile) bool {
	d.take(f.at)
	_, err := r.gate(d).Follow(f.path)
	shown := problem.Quote(r.tree.Shown(f.path))
	switch reason := r.artifactOf(d, f.top).Lacks(f.path); {
	case errors.Is(err, repo.ErrOutside) || !repo.Holds(f.top, f.path):
		d.fail(f.at, problem.OutsideFile, "this values file is outside the repository", "correct the path")
	case err == nil && reason == "":
		d.Reads = append(d.Reads, r.tree.Resolve(f.path))
		return true
	case f.isOptional || r.mayBeElsewhere(d, f):
	case err == nil:
		d.fail(f.at, problem.MissingFile, shown+" is not in what is deployed, since "+reason,
			"commit the file where the deployer gets it")
	default:
		d.fail(f.at, problem.MissingFile, "there is no values file "+shown+" in this repository",
			cmp.Or(r.tree.Suggest(f.path), "correct the path, or add the file"))
	}
	return false
}
