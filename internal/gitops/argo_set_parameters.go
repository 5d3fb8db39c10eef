package gitops

import (
	"bytes"
	"slices"

	"yamlsplit/internal/document"
	"yamlsplit/internal/gitops/appset"
	"yamlsplit/internal/pattern"
	"yamlsplit/internal/problem"
)

// This file finds the parameters that an ApplicationSet's template asks for, and that no generator gives. Without Go's
// templates, Argo CD leaves those as they are written.

var flatParameter = pattern.Lazy(`\{\{[^{}"<>&\\]+\}\}`)

// checkParameters looks only where braces cannot be meant for a later template, as they can in a chart's values.
func (d *Deployment) checkParameters(template document.Node, applications []appset.Application) {
	spec := template.Get("spec")
	fields := []document.Node{
		spec.Get("project"), spec.Get("destination", "server"), spec.Get("destination", "name"),
		spec.Get("destination", "namespace"),
	}
	for _, source := range argoSources(spec) {
		fields = append(fields, source.Get("repoURL"), source.Get("path"), source.Get("chart"),
			source.Get("targetRevision"), source.Get("helm", "releaseName"))
		fields = slices.AppendSeq(fields, source.Get("helm", "valueFiles").Items())
	}
	for _, field := range fields {
		for _, parameter := range flatParameter().FindAll(field.Bytes(), -1) {
			isGiven := func(a appset.Application) bool { return !bytes.Contains(a.Text, parameter) }
			if len(applications) > 0 && !slices.ContainsFunc(applications, isGiven) {
				d.fail(field, problem.BuildError, "no generator gives the parameter "+problem.Quote(string(parameter)),
					"Argo CD leaves it as it is: correct its name, or give it in a generator")
				break
			}
		}
	}
}
