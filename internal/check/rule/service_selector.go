package rule

import (
	"fmt"
	"slices"
	"strings"

	"yamlsplit/internal/placeholder"
	"yamlsplit/internal/problem"
)

var serviceSelector = Rule{
	Name:      "service-selector",
	Summary:   "A Service selects no Pod, and misses those of its own name by one label",
	Help:      "The Service gets no endpoints. Make its selector agree with the labels of the Pod template.",
	AppliesTo: wholeObjects,
	gatherer:  func() gatherer { return &selectors{byName: map[target]*podGroup{}} },
}

type selectors struct {
	pods     podIndex
	byName   map[target]*podGroup // of the workload, with no kind
	services []selectingService
}

type selectingService struct {
	selector []string // as labelsOf gives it
	at       problem.Site
	from     entry
}

func (g *selectors) gather(s *subject) fact {
	if labels := labelsOf(s.Namespace, s.pod().Get("metadata", "labels")); len(labels) > 0 {
		return func(e entry) { g.byName[target{"", e.Namespace, e.Name}] = g.pods.group(labels) }
	}
	selector := s.Root.Get("spec", "selector")
	if !s.goesToServer || !s.Is("", "Service") || selector.Len() == 0 || s.Root.Get("spec", "type").Is("ExternalName") {
		return nil
	}
	labels, at := labelsOf(s.Namespace, selector), selector.Key().Site()
	return func(e entry) { g.services = append(g.services, selectingService{labels, at, e}) }
}

func (g *selectors) finish() (findings []*problem.Problem) {
	for _, service := range g.services {
		namesake := g.byName[target{"", service.from.Namespace, service.from.Name}]
		if selected, isKnown := g.pods.selected(service.selector); namesake == nil || !isKnown || selected != nil {
			continue
		}
		missed := slices.DeleteFunc(slices.Clone(service.selector), namesake.hasLabel)
		if len(missed) != 1 {
			continue
		}
		if meant := namesake.nearestLabel(missed[0]); meant != "" {
			message := fmt.Sprintf("this Service selects no Pod: it asks for %s, and the Pods of %s have %s",
				quoteLabel(missed[0]), problem.Quote(service.from.Name), quoteLabel(meant))
			findings = append(findings, service.at.Warning(service.from.key, message, "make the two agree"))
		}
	}
	return findings
}

// nearestLabel returns the group's label with the same key, or else one with the same value under a key much like it.
// A key that the pods lack is no mistake, since controllers and the programs in the pods add labels.
func (g *podGroup) nearestLabel(label string) (nearest string) {
	const most = 1000
	key, value, _ := strings.Cut(label, "=")
	for _, own := range g.labels[:min(len(g.labels), most)] {
		ownKey, ownValue, _ := strings.Cut(own, "=")
		switch {
		case ownKey == key && placeholder.HasVariable([]byte(value+" "+ownValue)):
			return ""
		case ownKey == key:
			return own
		case ownValue == value && (problem.IsOneEditFrom(key, ownKey) || namesTheApp(key) && namesTheApp(ownKey)):
			nearest = own
		}
	}
	return nearest
}

func namesTheApp(key string) bool {
	_, key, _ = strings.Cut(key, " ")
	return slices.Contains([]string{"app", "name", "k8s-app", "app.kubernetes.io/name"}, key)
}

func quoteLabel(label string) string {
	_, label, _ = strings.Cut(label, " ")
	return problem.Quote(label)
}
