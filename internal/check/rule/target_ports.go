package rule

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"yamlsplit/internal/check/reference"
	"yamlsplit/internal/document"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/schema"
)

// podPorts finds the Services and monitors that name a port which nothing that they select has.
// A container can listen on a number that it does not declare, so a number counts only if nothing in the Pod has it.
type podPorts struct {
	podIndex
	servicesByLabel podIndex
	// all and allServices are shared with the other deployments, whose objects a selector may select too.
	all, allServices *podIndex
	selecting        []namedTargets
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
	case s.input.Deployment != nil && s.input.Deployment.IsOff:
		return nil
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
	isDeployed := s.input.Deployment != nil
	if isWholeDeployment(s.input) {
		ports = append(ports, numbersOf(s.pod.Get("spec"))...)
	}
	return func(p *podPorts, _ entry) {
		p.group(labels).addPorts(ports)
		if isDeployed {
			p.all.group(labels).addPorts(ports)
		}
	}
}

// anyNumber stands among the ports of Pods that may listen on any.
const anyNumber = "*"

// numbersOf returns every number in the containers of a Pod, if each of those declares its ports.
func numbersOf(spec document.Node) (numbers []string) {
	for container := range spec.Get("containers").Items() {
		if container.Get("ports").Len() == 0 {
			return []string{anyNumber}
		}
	}
	isOther := func(r rune) bool { return r < '0' || r > '9' }
	for container := range containersOf(spec) {
		for n := range container.Scalars() {
			numbers = slices.AppendSeq(numbers, strings.FieldsFuncSeq(n.Text(), isOther))
			if n.Key().Is("containerPort") && n.Kind() != document.Number {
				numbers = append(numbers, anyNumber)
			}
		}
	}
	return numbers
}

func targetPorts(s *subject) (service namedTargets) {
	for port := range s.Root.Get("spec", "ports").Items() {
		name := cmp.Or(port.Get("targetPort"), port.Get("port"))
		isOnlyNumber := name.Kind() == document.Number && s.Root.Get("spec", "ports").Len() == 1 &&
			isWholeDeployment(s.input) && !s.Root.Get("spec", "clusterIP").Is("None") &&
			!strings.Contains(s.Name+port.Get("name").Text(), "metrics")
		if isOnlyNumber || name.Kind() == document.String && schema.IsPortName(name.Text()) {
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

// isSidecarPort is true of the ports of the containers that a service mesh injects.
func isSidecarPort(name string) bool {
	return name == "http-envoy-prom" || strings.HasPrefix(name, "linkerd-")
}

// mostSuggestions bounds the time spent on guessing which port was meant.
const mostSuggestions = 200

func (p *podPorts) finish() (findings []*problem.Problem) {
	suggestions := 0
	for _, service := range p.selecting {
		lacking, present := p.lackingPorts(service)
		for _, port := range lacking {
			hint := ""
			suggestions++
			if suggestions <= mostSuggestions {
				names := slices.DeleteFunc(slices.Sorted(maps.Keys(present)), isNumber)
				hint = schema.SuggestFrom(port.name, names, "")
			}
			// A chart often gives its Service a second port, for a feature that is off.
			if service.from.Kind != "Service" || hint != "" || len(lacking) == len(service.ports) {
				findings = append(findings, port.warning(service.from, hint).Under(reference.Broken, 0))
			}
		}
	}
	return findings
}

// lackingPorts also returns the ports that one of the selected objects has.
func (p *podPorts) lackingPorts(service namedTargets) (lacking []namedPort, present map[string]bool) {
	candidates, others := &p.podIndex, p.all
	if service.from.Kind == "ServiceMonitor" {
		candidates, others = &p.servicesByLabel, p.allServices
	}
	groups, _ := candidates.selected(service.selector)
	if len(groups) == 0 {
		return nil, nil
	}
	if service.from.Kind != "Service" { // a monitor skips what lacks its port
		elsewhere, _ := others.selected(service.selector)
		groups = slices.Concat(groups, elsewhere)
	}
	for _, port := range service.ports {
		hasPort := func(g *podGroup) bool { return g.ports[port.name] || isNumber(port.name) && g.ports[anyNumber] }
		if !slices.ContainsFunc(groups, hasPort) && !isSidecarPort(port.name) {
			lacking = append(lacking, port)
		}
	}
	return lacking, groups[0].ports
}

func isNumber(port string) bool { return strings.Trim(port, "0123456789"+anyNumber) == "" }

func (port namedPort) warning(from entry, suggestion string) *problem.Problem {
	if isNumber(port.name) {
		return port.at.Warning(from.key, "the pods that this Service selects declare other ports than "+port.name,
			`give "targetPort" the port that they listen on`)
	}
	noun, hint := "pods", "give a port this name"
	switch from.Kind {
	case "ServiceMonitor":
		noun = "Services"
	case "Service":
		hint += ", or write its number"
	}
	message := "the " + noun + " that this " + from.Kind + " selects have no port named " + problem.Quote(port.name)
	return port.at.Warning(from.key, message, cmp.Or(suggestion, hint))
}
