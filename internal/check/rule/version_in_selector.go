package rule

import (
	"yamlsplit/internal/document"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/pattern"
	"yamlsplit/internal/problem"
)

var versionInSelector = Rule{
	Name:      "version-in-selector",
	Summary:   "A chart's version is in a selector or a claim template, which cannot change",
	Help:      "The server will refuse the next version of the chart. Use labels that stay the same.",
	AppliesTo: wholeObjects,
	inspect: func(s *subject) {
		if !s.goesToServer || s.Group != "apps" {
			return
		}
		spec := s.Root.Get("spec")
		s.checkFixedLabels(spec.Get("selector", "matchLabels"), "selector")
		for claim := range spec.Get("volumeClaimTemplates").Items() {
			s.checkFixedLabels(claim.Get("metadata", "labels"), "claim template")
		}
	},
}

var chartAndVersion = pattern.Lazy(`-v?\d+\.\d+\.\d+`)

func (s *subject) checkFixedLabels(labels document.Node, holder string) {
	isRendered := s.input.Tool == kube.Helm || s.input.Tool == kube.FluxHelm || s.document.Source() != ""
	for key, value := range labels.Pairs() {
		isChart := (key.Is("helm.sh/chart") || key.Is("chart")) && chartAndVersion().Match(value.Bytes())
		if isRendered && (isChart || key.Is("app.kubernetes.io/version")) {
			s.warn(key.Problem(
				"the label "+problem.Quote(key.Text())+" changes with each version, and a "+holder+" cannot",
				"leave it out here; where the object exists, it must be deleted once, with --cascade=orphan"))
		}
	}
}
