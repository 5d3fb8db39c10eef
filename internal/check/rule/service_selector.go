package rule

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/placeholder"
	"yamlsplit/internal/problem"
)

var serviceSelector = Rule{
	Name:      "service-selector",
	Summary:   "A Service selects no Pod, and misses some by one label",
	Help:      "The Service gets no endpoints. Make its selector agree with the labels of the Pod template.",
	AppliesTo: wholeObjects,
	gatherer:  func() gatherer { return &selectors{byName: map[target]*podGroup{}} },
}

type selectors struct {
	pods     podIndex
	byName   map[target]*podGroup // of the workload, with no kind
	services []*selectingService
	cluster  *Cluster
	// listening are the workloads of a whole deployment that declare ports.
	listening []listeningPods
}

type listeningPods struct {
	*podGroup
	workload kube.ID
	ports    []string
}

type selectingService struct {
	ports    []string // of the Pods, by name or number
	selector []string // as labelsOf gives it
	at       problem.Site
	from     entry
}

func (g *selectors) gather(s *subject) fact {
	if labels := s.podLabels; len(labels) > 0 {
		var ports []string
		if isWholeDeployment(s.input) {
			ports = portsOfPod(s.pod)
		}
		return func(e entry) { g.addPods(e, labels, ports) }
	}
	if !s.goesToServer || !s.Is("", "Service") || s.input.Deployment != nil && s.input.Deployment.IsOff {
		return nil
	}
	selector := s.Root.Get("spec", "selector")
	if selector.Len() == 0 || s.Root.Get("spec", "type").Is("ExternalName") {
		return nil
	}
	labels, at := labelsOf(s.Namespace, selector), selector.Key().Site()
	var ports []string
	if isWholeDeployment(s.input) {
		for port := range s.Root.Get("spec", "ports").Items() {
			ports = append(ports, cmp.Or(port.Get("targetPort"), port.Get("port")).Text())
		}
	}
	cluster := s.cluster
	return func(e entry) {
		g.cluster = cluster
		g.services = append(g.services, &selectingService{ports, labels, at, e})
	}
}

// isWholeDeployment reports whether Flux or Argo CD deploys the input, and nothing of that was left out.
func isWholeDeployment(in *Input) bool {
	return in.Deployment != nil && !in.Deployment.IsPartial && (in.Tool == kube.Flux || in.Tool == kube.ArgoCD)
}

func portsOfPod(pod document.Node) (ports []string) {
	for container := range containersOf(pod.Get("spec")) {
		for port := range container.Get("ports").Items() {
			ports = append(ports, port.Get("name").Text(), port.Get("containerPort").Text())
		}
	}
	return ports
}

func (g *selectors) addPods(e entry, labels, ports []string) {
	group := g.pods.group(labels)
	g.byName[target{"", e.Namespace, e.Name}] = group
	if len(ports) > 0 && len(g.listening) < mostGroups {
		g.listening = append(g.listening, listeningPods{group, e.ID, ports})
	}
}

func (g *selectors) finish() (findings []*problem.Problem) {
	var idle []*selectingService
	isServed := map[*podGroup]bool{}
	for _, service := range g.services {
		selected, isKnown := g.pods.selected(service.selector)
		for _, group := range selected {
			isServed[group] = true
		}
		if isKnown && selected == nil {
			idle = append(idle, service)
		}
	}
	for _, service := range idle {
		if miss := cmp.Or(g.missOfNamesake(service), g.missOfListener(service, isServed)); miss != "" {
			message := "this Service selects no Pod: " + miss
			findings = append(findings, service.at.Warning(service.from.key, message, "make the two agree"))
		}
	}
	return findings
}

// missOfNamesake takes the workload that has the Service's name.
func (g *selectors) missOfNamesake(service *selectingService) string {
	namesake := g.byName[target{"", service.from.Namespace, service.from.Name}]
	if namesake == nil {
		return ""
	}
	missed := slices.DeleteFunc(slices.Clone(service.selector), namesake.hasLabel)
	if len(missed) != 1 || namesake.nearestLabel(missed[0]) == "" {
		return ""
	}
	return describeMiss(missed[0], service.from.Name, namesake.nearestLabel(missed[0]))
}

// missOfListener takes a workload that declares all the ports to which the Service sends. A short selector beside
// Pods that have their own Service is more likely meant for other Pods, as one for the cluster's DNS is.
func (g *selectors) missOfListener(service *selectingService, isServed map[*podGroup]bool) string {
	const shortSelector = 2
	elsewhere, _ := g.cluster.pods.selected(service.selector)
	if len(service.ports) == 0 || elsewhere != nil || service.from.Namespace == "kube-system" {
		return ""
	}
	for _, pods := range g.listening {
		lacksPort := func(port string) bool { return !slices.Contains(pods.ports, port) }
		if pods.workload.Namespace != service.from.Namespace || slices.ContainsFunc(service.ports, lacksPort) ||
			isServed[pods.podGroup] && len(service.selector) <= shortSelector {
			continue
		}
		missed := slices.DeleteFunc(slices.Clone(service.selector), pods.hasLabel)
		if len(missed) == 1 && isFixedLabel(missed[0]) && !placeholder.HasVariableOrTemplate(missed[0]) &&
			!slices.ContainsFunc(pods.labels, placeholder.HasVariableOrTemplate) {
			return describeMiss(missed[0], pods.workload.Name, pods.nearestLabel(missed[0]))
		}
	}
	return ""
}

func describeMiss(label, workload, nearest string) string {
	has := "no such label"
	if nearest != "" {
		has = quoteLabel(nearest)
	}
	return fmt.Sprintf("it asks for %s, and the Pods of %s have %s", quoteLabel(label), problem.Quote(workload), has)
}

// isFixedLabel reports whether a label is one that no program adds to a running Pod.
func isFixedLabel(label string) bool {
	key, _, _ := strings.Cut(label, "=")
	return namesTheApp(key) || strings.Contains(key, " app.kubernetes.io/")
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
