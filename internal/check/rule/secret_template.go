package rule

import (
	"slices"

	"yamlsplit/internal/document"
	"yamlsplit/internal/pattern"
	"yamlsplit/internal/placeholder"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/schema"
)

var (
	// leadingField is a field that opens an action. Any other may be guarded, or stand in a string.
	leadingField = pattern.Lazy(`\{\{-? *\.(\w+) *(?:-?\}\}|\|)`)
	// changesDot finds the actions below which a field is not one of the fetched keys, or may be literal text.
	changesDot = pattern.Lazy("\\{\\{-? *(?:range|with|define|if|print|/\\*|[`\"])")
)

// findUnfetchedKeys reports the keys that an ExternalSecret's template reads, and its "data" does not fetch.
func findUnfetchedKeys(s *subject) {
	if !s.goesToServer || !s.Is("external-secrets.io", "ExternalSecret") {
		return
	}
	spec := s.Root.Get("spec")
	var fetched []string
	for item := range spec.Get("data").Items() {
		fetched = append(fetched, item.Get("secretKey").Text())
	}
	if len(fetched) == 0 || len(fetched) > mostSuggestions || spec.Get("dataFrom").Len() > 0 ||
		slices.ContainsFunc(fetched, placeholder.HasVariableOrTemplate) {
		return
	}
	for key, template := range spec.Get("target", "template", "data").Pairs() {
		if name := firstUnfetched(template, fetched); name != "" {
			message := "this template reads the key " + problem.Quote(name) + ", which is not fetched"
			s.warn(key.Problem(message, schema.SuggestFrom(name, fetched, `add it to "data"`)))
		}
	}
}

func firstUnfetched(template document.Node, fetched []string) string {
	if changesDot().Match(template.Bytes()) {
		return ""
	}
	for _, match := range leadingField().FindAllStringSubmatch(template.Text(), -1) {
		if !slices.Contains(fetched, match[1]) {
			return match[1]
		}
	}
	return ""
}
