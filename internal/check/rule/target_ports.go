package rule

import (
	"maps"
	"slices"

	"yamlsplit/internal/check/reference"
	"yamlsplit/internal/document"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/schema"
)

// podPorts finds the Services and monitors that name a port which nothing that they select has.
// A number needs no such match, since a container can listen on a port that it does not declare.
type podPorts struct {
	podIndex
	servicesByLabel podIndex
	selecting       []namedTargets
}

// namedTargets is a selector, and the ports that it asks for by name.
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
	switch {
	case s.Is("", "Service"):
		return gatherTargets(targetPorts(s), gatherServicePorts(s))
	case s.Is(monitoringGroup, "ServiceMonitor"):
		return gatherTargets(monitoredPorts(s, s.Root.Get("spec", "endpoints")), nil)
	case s.Is(monitoringGroup, "PodMonitor"):
		return gatherTargets(monitoredPorts(s, s.Root.Get("spec", "podMetricsEndpoints")), nil)
	}
	labels := s.podLabels
	if len(labels) == 0 {
		return nil
	}
	var ports []string
	for container := range containersOf(s.pod.Get("spec")) {
		for port := range container.Get("ports").Items() {
			ports = append(ports, port.Get("name").Text())
		}
	}
	return func(p *podPorts, _ entry) { p.group(labels).addPorts(ports) }
}

func targetPorts(s *subject) (service namedTargets) {
	for port := range s.Root.Get("spec", "ports").Items() {
		if name := port.Get("targetPort"); name.Kind() == document.String && schema.IsPortName(name.Text()) {
			service.ports = append(service.ports, namedPort{name.Text(), name.Site()})
		}
	}
	if len(service.ports) > 0 {
		service.selector = labelsOf(s.Namespace, s.Root.Get("spec", "selector"))
	}
	return service
}

func gatherTargets(selecting namedTargets, addOwn func(*podPorts)) func(*podPorts, entry) {
	if len(selecting.ports) == 0 && addOwn == nil {
		return nil
	}
	return func(p *podPorts, e entry) {
		if addOwn != nil {
			addOwn(p)
		}
		if len(selecting.ports) > 0 {
			selecting.from = e
			p.selecting = append(p.selecting, selecting)
		}
	}
}

// mostSuggestions bounds the time spent on guessing which port was meant.
const mostSuggestions = 200

func (p *podPorts) finish() (findings []*problem.Problem) {
	for _, service := range p.selecting {
		candidates, noun := &p.podIndex, "pods"
		if service.from.Kind == "ServiceMonitor" {
			candidates, noun = &p.servicesByLabel, "Services"
		}
		groups, _ := candidates.selected(service.selector)
		for _, port := range service.ports {
			hasPort := func(g *podGroup) bool { return g.ports[port.name] }
			if len(groups) == 0 || slices.ContainsFunc(groups, hasPort) {
				continue
			}
			message := "the " + noun + " that this " + service.from.Kind + " selects have no port named " +
				problem.Quote(port.name)
			hint := "give a port this name"
			if service.from.Kind == "Service" {
				hint += ", or write its number"
			}
			if len(findings) < mostSuggestions {
				hint = schema.SuggestFrom(port.name, slices.Sorted(maps.Keys(groups[0].ports)), hint)
			}
			findings = append(findings, port.at.Warning(service.from.key, message, hint).Under(reference.Broken, 0))
		}
	}
	return findings
}
