package rule

import (
	"iter"
	"slices"
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/schema"
)

// This file finds the parts of a pod that several rules read.

// pod returns the pod that a built-in object is, or its template for pods.
func (s *subject) pod() document.Node {
	var pod document.Node
	switch s.Kind {
	case "Pod":
		pod = s.Root
	case "PodTemplate":
		pod = s.Root.Get("template")
	case "CronJob":
		pod = s.Root.Get("spec", "jobTemplate", "spec", "template")
	case "Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "ReplicationController", "Job":
		pod = s.Root.Get("spec", "template")
	}
	if pod.IsNull() || !s.goesToServer || s.IsCustom() {
		return document.Node{}
	}
	return pod
}

func containersOf(spec document.Node) iter.Seq[document.Node] {
	return func(yield func(document.Node) bool) {
		for _, field := range [...]string{"initContainers", "containers"} {
			for container := range spec.Get(field).Items() {
				if !yield(container) {
					return
				}
			}
		}
	}
}

// target is an object that another can refer to.
type target struct{ kind, namespace, name string }

// podSource is a mapping in which a pod names a Secret or a ConfigMap.
type podSource struct {
	document.Node
	kind       string
	name       document.Node
	isVariable bool // it feeds environment variables, not files
}

func (p podSource) target(s *subject) target { return target{p.kind, s.Namespace, p.name.Text()} }

// podSources yields the Secrets and ConfigMaps that the subject's pod names.
func (s *subject) podSources() iter.Seq[podSource] {
	if s.sources == nil {
		s.sources = sourcesOf(s.pod().Get("spec"))
	}
	return slices.Values(s.sources)
}

func sourcesOf(spec document.Node) (sources []podSource) {
	add := func(kind string, source document.Node, nameField string, isVariable bool) {
		if !source.IsNull() {
			sources = append(sources, podSource{source, kind, source.Get(nameField), isVariable})
		}
	}
	for container := range containersOf(spec) {
		for variable := range container.Get("env").Items() {
			add("Secret", variable.Get("valueFrom", "secretKeyRef"), "name", true)
			add("ConfigMap", variable.Get("valueFrom", "configMapKeyRef"), "name", true)
		}
		for from := range container.Get("envFrom").Items() {
			add("Secret", from.Get("secretRef"), "name", true)
			add("ConfigMap", from.Get("configMapRef"), "name", true)
		}
	}
	for volume := range spec.Get("volumes").Items() {
		add("Secret", volume.Get("secret"), "secretName", false)
		add("ConfigMap", volume.Get("configMap"), "name", false)
		for source := range volume.Get("projected", "sources").Items() {
			add("Secret", source.Get("secret"), "name", false)
			add("ConfigMap", source.Get("configMap"), "name", false)
		}
	}
	for secret := range spec.Get("imagePullSecrets").Items() {
		add("Secret", secret, "name", false)
	}
	return sources
}

// labelsOf returns labels in order, each as "NAMESPACE KEY=VALUE", since a selector stays within its namespace.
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

// podIndex finds the pods that a selector selects.
type podIndex struct {
	groups  map[string]*podGroup   // by all their labels
	byLabel map[string][]*podGroup // by each of them
}

// podGroup is the pods that have one set of labels.
type podGroup struct {
	labels []string // as labelsOf gives them
	ports  owner    // their names
}

func (g *podGroup) hasLabel(label string) bool {
	_, found := slices.BinarySearch(g.labels, label)
	return found
}

func (p *podIndex) group(labels []string) *podGroup {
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

// mostGroups keeps the work linear. A selector whose every label is on more groups than this is not judged.
const mostGroups = 100

func (p *podIndex) selected(selector []string) (groups []*podGroup, isKnown bool) {
	if len(selector) == 0 {
		return nil, false
	}
	rarest := slices.MinFunc(selector, func(a, b string) int { return len(p.byLabel[a]) - len(p.byLabel[b]) })
	if len(p.byLabel[rarest]) > mostGroups {
		return nil, false
	}
	for _, group := range p.byLabel[rarest] {
		if !slices.ContainsFunc(selector, func(label string) bool { return !group.hasLabel(label) }) {
			groups = append(groups, group)
		}
	}
	return groups, true
}
