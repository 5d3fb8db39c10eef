package rule

import (
	"bytes"
	"regexp"
	"sync"

	"yamlsplit/internal/document"
	"yamlsplit/internal/problem"
)

var unrenderedTemplate = Rule{
	Name:      problem.UnrenderedTemplate,
	Summary:   "A {{ template }} was not rendered",
	Help:      "Render the file first, as with helm template, and check the result.",
	AppliesTo: anyObjects,
	inspect:   unrenderedTemplates,
}

var helmAction = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\{\{[^}]*[ ({$]\.(Values|Release|Chart)\.[^}]*\}\}|\{\{-? *\.(Values|Release|Chart)\.`)
})

// unrenderedTemplates warns of Helm's templates in strings, which the server
// accepts. It leaves alone the kinds that carry templates for other programs.
// Where a template breaks the YAML or a value, that is reported as an error instead.
func unrenderedTemplates(s *subject) {
	text := s.document.Text[s.From:min(s.To, len(s.document.Text))]
	if !bytes.Contains(text, []byte("{{")) || !s.goesToServer {
		return
	}
	if s.isCustom || s.IsCRD() || s.IsSecret() || s.Is("", "ConfigMap") {
		return
	}
	for n := range s.Root.Scalars() {
		if bytes.Contains(n.Bytes(), []byte("{{")) && helmAction().Match(n.Bytes()) {
			s.warn(unrendered(n))
		}
	}
}

func unrendered(n document.Node) *problem.Problem {
	p := n.Problem("an unrendered {{ template }}", "render it first, as with helm template")
	p.Rule = problem.UnrenderedTemplate
	return p
}
