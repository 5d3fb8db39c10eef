package rule

import (
	"iter"
	"slices"
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/schema"
)

// This file finds the parts of a pod that several rules read.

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
	labels []string        // as labelsOf gives them
	ports  map[string]bool // their names
}

func (g *podGroup) hasLabel(label string) bool {
	_, found := slices.BinarySearch(g.labels, label)
	return found
}

func (g *podGroup) addPorts(names []string) {
	for _, name := range names {
		g.ports[name] = true
	}
}

func (p *podIndex) group(labels []string) *podGroup {
	if p.groups == nil {
		p.groups, p.byLabel = map[string]*podGroup{}, map[string][]*podGroup{}
	}
	id := strings.Join(labels, "\n")
	group := p.groups[id]
	if group == nil {
		group = &podGroup{labels: labels, ports: map[string]bool{}}
		p.groups[id] = group
		for _, label := range labels {
			p.byLabel[label] = append(p.byLabel[label], group)
		}
	}
	return group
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
