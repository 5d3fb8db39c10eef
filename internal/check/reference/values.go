package reference

import (
	"slices"
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/schema"
)

// This file reads the references in what has no known shape: a chart's values, and most custom resources.

// search looks for references at any depth, and notes the other names that may be one.
func (f *Facts) search(n document.Node, namespace string, s strength) {
	for item := range n.Items() {
		if item.Kind() >= document.Sequence {
			f.search(item, namespace, s)
		}
	}
	if n.Get("enabled").Is("false") {
		s = optional
	}
	for key, value := range n.Pairs() {
		l, isLink := anywhereLinks[string(key.Bytes())]
		switch {
		case key.Is("type") && (value.Is("configMap") || value.Is("secret")):
			f.takeChartVolume(link{"", upperFirst(value.Text()), "name", someKeys, s}, n, namespace)
		case isLink && l.kind == "Gateway" && s == inValues:
			l.strength = s
			each(value, "", func(parent document.Node) { f.take(l, parent, namespace) })
		case isLink && l.nameIn(value).Kind() == document.String:
			l.strength = s
			f.take(l, value, namespace)
		case value.Kind() == document.Mapping:
			f.search(value, namespace, s)
		case key.Is("name") && (n.Get("type").Is("configMap") || n.Get("type").Is("secret")):
		case value.Kind() < document.String:
		case s == inValues || mayName(key.Bytes()) && links[f.GroupKind()] == nil:
			each(value, "", f.mention)
			f.search(value, namespace, s)
		case value.Kind() == document.Sequence:
			f.search(value, namespace, s)
		}
	}
}

func upperFirst(word string) string { return strings.ToUpper(word[:1]) + word[1:] }

// mayName reports whether a key suggests that its value is an object's name.
func mayName(key []byte) bool {
	lower := strings.ToLower(string(key))
	hasWord := func(word string) bool { return strings.Contains(lower, word) }
	return slices.ContainsFunc([]string{"name", "secret", "config", "claim", "pvc", "account", "service", "host"},
		hasWord)
}

// searchText is like search, for values that are written as a string. A finding stands at that string.
func (f *Facts) searchText(text document.Node, namespace string) {
	const largest = 1 << 20
	if text.Kind() != document.String || len(text.Bytes()) > largest {
		return
	}
	doc := document.ParseText(text.Bytes(), document.Options{Typing: document.Kubernetes})
	if doc == nil {
		return
	}
	first := len(f.uses)
	f.search(doc.Root, namespace, inValues)
	for i := range f.uses[first:] {
		u := &f.uses[first+i]
		u.at = problem.SiteOf(text.ProblemWithin(u.at.Line(), "", ""))
	}
}

// placeValues gives the references in a ConfigMap of values the namespace of the release beside it that takes them.
func placeValues(all []*Facts) {
	namespaces := map[deployedName]string{}
	for _, f := range all {
		if f.Kind != "HelmRelease" || !schema.IsSubdomain(f.worksIn) {
			continue
		}
		for _, u := range f.uses {
			if isValuesFrom := u.kind == "ConfigMap" && u.strength == needed; !isValuesFrom {
				continue
			}
			key := deployedName{f.in, u.name}
			if other, isTaken := namespaces[key]; isTaken && other != f.worksIn {
				namespaces[key] = ""
			} else {
				namespaces[key] = f.worksIn
			}
		}
	}
	for _, f := range all {
		if namespace := namespaces[deployedName{f.in, name{f.Kind, f.Namespace, f.Name}}]; namespace != "" {
			f.worksIn = namespace
			for i, u := range f.uses {
				if u.namespace == "" && !kinds[u.kind].isClusterScoped {
					f.uses[i].namespace = namespace
				}
			}
		}
	}
}
