package rule

import (
	"slices"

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
	ports    []reference
	from     entry
}

func (p *podPorts) gather(s *subject) fact {
	if s.Is("", "Service") {
		return p.gatherService(s)
	}
	pod := s.pod()
	labels := labelsOf(s.Namespace, pod.Get("metadata", "labels"))
	if len(labels) == 0 {
		return nil
	}
	var ports names
	for container := range containersOf(pod.Get("spec")) {
		for port := range container.Get("ports").Items() {
			ports.add(port.Get("name"))
		}
	}
	return func(entry) { p.group(labels).ports.add(ports) }
}

func (p *podPorts) gatherService(s *subject) fact {
	var service namedTargets
	for port := range s.Root.Get("spec", "ports").Items() {
		if name := port.Get("targetPort"); name.Kind() == document.String && schema.IsPortName(name.Text()) {
			service.ports = append(service.ports, reference{part: name.Text(), at: name.PublicProblem("", "")})
		}
	}
	if len(service.ports) == 0 {
		return nil
	}
	service.selector = labelsOf(s.Namespace, s.Root.Get("spec", "selector"))
	return func(e entry) {
		service.from = e
		p.services = append(p.services, service)
	}
}

func (p *podPorts) finish() (findings []*problem.Problem) {
	for _, service := range p.services {
		groups, _ := p.selected(service.selector)
		for _, port := range service.ports {
			hasPort := func(g *podGroup) bool { return g.ports.has(port.part) }
			if len(groups) == 0 || slices.ContainsFunc(groups, hasPort) {
				continue
			}
			message := "the pods that this Service selects have no port named " + problem.Quote(port.part)
			hint := schema.SuggestFrom(port.part, groups[0].ports.parts, "give a port this name, or write its number")
			findings = append(findings, warningAt(port.at, service.from.key, message, hint))
		}
	}
	return findings
}
