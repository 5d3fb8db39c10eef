package gitops

import (
	"bytes"
	"iter"
	"path/filepath"

	"yamlsplit/internal/pattern"
)

// This file looks into templates for what they would say if they were rendered.

// templatesWith yields the charts' templates that have one of some clues, each with its chart's Chart.yaml.
func (r *Reader) templatesWith(clues ...string) iter.Seq2[string, []byte] {
	return func(yield func(file string, text []byte) bool) {
		for _, file := range r.files {
			if filepath.Base(file) != "Chart.yaml" {
				continue
			}
			for _, text := range r.Chart(filepath.Dir(file)).TemplatesWith(clues) {
				if !yield(file, text) {
					return
				}
			}
		}
	}
}

var literalPath = pattern.Lazy(`(?m)\bpath: *["']?([\w./-]+)["']? *(\r?$|[,}#])`)

// ChartsInTemplates returns the folders that the template of an Application names beside some settings for Helm.
// That template may be an ApplicationSet's or a chart's, and may give no Application here.
func (r *Reader) ChartsInTemplates() map[string]bool {
	folders := map[string]bool{}
	add := func(file string, text []byte) {
		if !bytes.Contains(text, []byte("helm:")) {
			return
		}
		for _, match := range literalPath().FindAllSubmatch(text, -1) {
			path := filepath.Join("/", string(match[1]))
			folders[filepath.Join(r.tree.Top(file, path, false), path)] = true
		}
	}
	for _, o := range r.Written {
		if o.IsSet() {
			add(o.File(), o.Document().Text)
		}
	}
	for file, text := range r.templatesWith(argoGroup + "/v") {
		add(file, text)
	}
	return folders
}

var noRestriction = pattern.Lazy(`load[-_]restrictor[ =]+(LoadRestrictionsNone|none)`)

// findLiftedRestriction looks for kustomize.buildOptions, in argocd-cm or in whatever makes that.
func (r *Reader) findLiftedRestriction() bool {
	const clue = "uildOptions"
	for _, n := range r.writtenWith("restrictor") {
		if noRestriction().Match(n.Bytes()) && bytes.Contains(n.Document().Text, []byte(clue)) {
			return true
		}
	}
	for _, text := range r.templatesWith(clue) {
		if noRestriction().Match(text) {
			return true
		}
	}
	return false
}
