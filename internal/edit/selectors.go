package edit

import (
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/problem"
)

// need is one term of a label selector, on a key that the user wants dropped.
type need struct {
	label
	owner string // the object that has the selector
	place problem.Place
}

// needsOf finds an object's selectors by their shape, so that those of custom resources count too.
func (e *Editor) needsOf(o *kube.Object) []need {
	if len(e.options.DropLabels) == 0 || !o.IsKubernetes() || o.IsCRD() {
		return nil
	}
	f := finder{object: o, globs: e.options.DropLabels}
	if e.options.Clean {
		if _, isLeftOut := omissionOf(o); isLeftOut {
			return nil
		}
		f.search(o.Root.Without(o.WrittenByCluster()), anyKind)
	} else {
		f.search(o.Root, anyKind)
	}
	return f.needs
}

type finder struct {
	object *kube.Object
	globs  []string
	needs  []need
}

// search looks in and below n, where a selector would choose among objects of this kind.
func (f *finder) search(n document.Node, kind string) {
	for item := range n.Items() {
		f.search(item, kind)
	}
	for key, value := range n.Pairs() {
		if value.Len() == 0 {
			continue
		}
		switch name := key.Text(); {
		case name == "matchLabels":
			f.equalities(value, kind)
		case name == "matchExpressions":
			f.expressions(value, kind)
		case name == "matchLabelKeys", name == "mismatchLabelKeys":
			for item := range value.Items() {
				f.add(item, label{kind: "Pod", key: item.Text(), anyValue: true})
			}
		case strings.HasSuffix(name, "elector"), strings.HasSuffix(name, "electors"), name == "nodeAffinity":
			// A Service's selector is the labels themselves, and Istio's has them under "labels".
			selected := f.selectedKind(name)
			f.equalities(value, selected)
			f.equalities(value.Get("labels"), selected)
			f.search(value, selected)
		default:
			f.search(value, kind)
		}
	}
}

// selectedKind goes by the name of a selector's field.
func (f *finder) selectedKind(field string) string {
	field = strings.ToLower(field)
	switch {
	case strings.HasSuffix(field, "namespaceselector"):
		return "Namespace"
	case strings.HasSuffix(field, "nodeselector"), field == "nodeaffinity":
		return "Node"
	case field == "podselector":
		return "Pod"
	case field != "selector" && field != "labelselector", f.object.IsCustom():
		return anyKind
	case f.object.Kind == "PersistentVolumeClaim":
		return "PersistentVolume"
	}
	return "Pod"
}

func (f *finder) equalities(mapping document.Node, kind string) {
	for key, value := range mapping.Pairs() {
		if value.Kind() < document.Sequence {
			f.add(key, label{kind: kind, key: key.Text(), value: value.Text()})
		}
	}
}

// expressions counts NotIn and DoesNotExist too: without the label, they would choose more.
func (f *finder) expressions(list document.Node, kind string) {
	for expression := range list.Items() {
		key := expression.Get("key")
		values := expression.Get("values")
		if values.Len() == 0 {
			f.add(key, label{kind: kind, key: key.Text(), anyValue: true})
		}
		for value := range values.Items() {
			f.add(key, label{kind: kind, key: key.Text(), value: value.Text()})
		}
	}
}

func (f *finder) add(at document.Node, l label) {
	if !at.IsNull() && kube.MatchAny(f.globs, l.key) {
		f.needs = append(f.needs, need{l, nameOf(f.object), at.Place()})
	}
}

func nameOf(o *kube.Object) string {
	if o.IsNamed() {
		return o.Key()
	}
	return "a " + o.Kind
}
