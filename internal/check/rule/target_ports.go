package rule

import (
	"maps"
	"slices"

	"yamlsplit/internal/check/reference"
	"yamlsplit/internal/document"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/schema"
)

// podPorts finds the Services whose target port has a name that none of their pods has.
// A number needs no such match, since a container can listen on a port that it does not declare.
type podPorts struct {
	podIndex
	services []namedTargets
}

// namedTargets is a Service's selector, and its target ports that are names.
type namedTargets struct {
	selector []string
	ports    []namedPort
	from     entry
}

type namedPort struct {
	name string
	at   problem.Site
}

func gatherPorts(s *subject) func(*podPorts, entry) {
	if s.Is("", "Service") {
		return gatherTargetPorts(s)
	}
	pod := s.pod()
	labels := labelsOf(s.Namespace, pod.Get("metadata", "labels"))
	if len(labels) == 0 {
		return nil
	}
	var ports []string
	for container := range containersOf(pod.Get("spec")) {
		for port := range container.Get("ports").Items() {
			ports = append(ports, port.Get("name").Text())
		}
	}
	return func(p *podPorts, _ entry) {
		group := p.group(labels)
		for _, name := range ports {
			group.ports[name] = true
		}
	}
}

func gatherTargetPorts(s *subject) func(*podPorts, entry) {
	var service namedTargets
	for port := range s.Root.Get("spec", "ports").Items() {
		if name := port.Get("targetPort"); name.Kind() == document.String && schema.IsPortName(name.Text()) {
			service.ports = append(service.ports, namedPort{name.Text(), name.Site()})
		}
	}
	if len(service.ports) == 0 {
		return nil
	}
	service.selector = labelsOf(s.Namespace, s.Root.Get("spec", "selector"))
	return func(p *podPorts, e entry) {
		service.from = e
		p.services = append(p.services, service)
	}
}

// mostSuggestions bounds the time spent on guessing which port was meant.
const mostSuggestions = 200

func (p *podPorts) finish() (findings []*problem.Problem) {
	for _, service := range p.services {
		groups, _ := p.selected(service.selector)
		for _, port := range service.ports {
			hasPort := func(g *podGroup) bool { return g.ports[port.name] }
			if len(groups) == 0 || slices.ContainsFunc(groups, hasPort) {
				continue
			}
			message := "the pods that this Service selects have no port named " + problem.Quote(port.name)
			hint := "give a port this name, or write its number"
			if len(findings) < mostSuggestions {
				hint = schema.SuggestFrom(port.name, slices.Sorted(maps.Keys(groups[0].ports)), hint)
			}
			findings = append(findings, port.at.Warning(service.from.key, message, hint).Under(reference.Broken, 0))
		}
	}
	return findings
}
