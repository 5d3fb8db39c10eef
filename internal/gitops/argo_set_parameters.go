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
	check := func(field document.Node, severity problem.Severity) {
		if parameter := parameterLeftIn(field, applications); parameter != "" {
			p := field.Problem("no generator gives the parameter "+problem.Quote(parameter),
				"Argo CD leaves it as it is: correct its name, or give it in a generator")
			p.Severity = severity
			d.Problems = append(d.Problems, p.Under(problem.BuildError, problem.WhenDeployed))
		}
	}
	check(spec.Get("project"), problem.Error)
	for _, name := range []string{"server", "name", "namespace"} {
		check(spec.Get("destination", name), problem.Error)
	}
	for _, source := range argoSources(spec) {
		for _, name := range []string{"repoURL", "path", "chart", "targetRevision"} {
			check(source.Get(name), problem.Error)
		}
		helm, severity := source.Get("helm"), problem.Error
		check(helm.Get("releaseName"), severity)
		if helm.Get("ignoreMissingValueFiles").Is("true") {
			severity = problem.Warning
		}
		for file := range helm.Get("valueFiles").Items() {
			check(file, severity)
		}
	}
}

// parameterLeftIn returns a field's first parameter that every Application still has, or "".
func parameterLeftIn(field document.Node, applications []appset.Application) string {
	for _, parameter := range flatParameter().FindAll(field.Bytes(), -1) {
		isGiven := func(a appset.Application) bool { return !bytes.Contains(a.Text, parameter) }
		if len(applications) > 0 && !slices.ContainsFunc(applications, isGiven) {
			return string(parameter)
		}
	}
	return ""
}
