package rule

import (
	"slices"
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/schema"
)

// podPorts finds the Services whose target port has a name that none of their pods has.
// A number needs no such match, since a container can listen on a port that it does not declare.
type podPorts struct {
	groups   map[string]*podGroup   // by all their labels
	byLabel  map[string][]*podGroup // by each of them
	services []namedTargets
}

// podGroup is the pods that have one set of labels.
type podGroup struct {
	labels []string // as labelsOf gives them
	owner           // of their ports' names
}

// namedTargets is a Service's selector, and its target ports that are names.
type namedTargets struct {
	selector []string
	ports    []reference
	from     entry
}

// labelsOf returns labels in order, each with the namespace, since a selector stays within its own.
func labelsOf(namespace string, labels document.Node) (all []string) {
	if len(namespace) > schema.LabelName.Longest {
		return nil
	}
	all = make([]string, 0, labels.Len())
	for key, value := range labels.Pairs() {
		all = append(all, namespace+" "+string(key.Bytes())+"="+string(value.Bytes()))
	}
	slices.Sort(all)
	return all
}

func (p *podPorts) gather(s *subject) fact {
	if s.Is("", "Service") {
		return p.gatherService(s)
	}
	pod := podOf(s)
	labels := labelsOf(s.Namespace, pod.Get("metadata", "labels"))
	if len(labels) == 0 {
		return nil
	}
	var ports names
	for _, container := range containersOf(pod.Get("spec")) {
		for port := range container.Get("ports").Items() {
			ports.add(port.Get("name"))
		}
	}
	return func(entry) { p.group(labels).add(ports) }
}

func (p *podPorts) group(labels []string) *podGroup {
	if p.groups == nil {
		p.groups, p.byLabel = map[string]*podGroup{}, map[string][]*podGroup{}
	}
	id := strings.Join(labels, "\n")
	if p.groups[id] == nil {
		p.groups[id] = &podGroup{labels: labels}
		for _, label := range labels {
			p.byLabel[label] = append(p.byLabel[label], p.groups[id])
		}
	}
	return p.groups[id]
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

// mostGroups keeps the work linear. A selector whose every label is on more groups than this is not judged.
const mostGroups = 100

func (p *podPorts) selected(selector []string) (groups []*podGroup) {
	if len(selector) == 0 {
		return nil
	}
	rarest := slices.MinFunc(selector, func(a, b string) int { return len(p.byLabel[a]) - len(p.byLabel[b]) })
	if len(p.byLabel[rarest]) > mostGroups {
		return nil
	}
	for _, group := range p.byLabel[rarest] {
		lacks := func(label string) bool {
			_, found := slices.BinarySearch(group.labels, label)
			return !found
		}
		if !slices.ContainsFunc(selector, lacks) {
			groups = append(groups, group)
		}
	}
	return groups
}

func (p *podPorts) finish() (findings []Finding) {
	for _, service := range p.services {
		groups := p.selected(service.selector)
		for _, port := range service.ports {
			hasPort := func(g *podGroup) bool { return g.has(port.part) }
			if len(groups) == 0 || slices.ContainsFunc(groups, hasPort) {
				continue
			}
			message := "the pods that this Service selects have no port named " + problem.Quote(port.part)
			hint := schema.SuggestFrom(port.part, groups[0].parts, "give a port this name, or write its number")
			findings = append(findings, warningAt(port.at, service.from.key, message, hint))
		}
	}
	return findings
}
