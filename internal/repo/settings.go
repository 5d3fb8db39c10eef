package repo

import (
	"cmp"
	"slices"
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/kube"
)

var namespaceChanges = []change{
	{field: namespaceField},
	{target: newTarget("Namespace", ""), field: nameField},
	{field: Field{"subjects", "namespace"}},
	{field: Field{"webhooks", "clientConfig", "service", "namespace"}},
	{field: Field{"spec", "service", "namespace"}},
	{field: Field{"spec", "conversion", "webhook", "clientConfig", "service", "namespace"}},
}

// labelChanges are for the labels that go into selectors and templates too.
var labelChanges = []change{
	{field: Field{"spec", "selector"}, onlyAdds: true},
	{field: Field{"spec", "template", "metadata", "labels"}, onlyAdds: true},
}

func (l *layer) namespace() string {
	return cmp.Or(l.settings.Get("namespace").Text(), l.settings.Get("targetNamespace").Text())
}

// settingChanges returns the changes that a layer's simple settings make to an object.
func (l *layer) settingChanges(id kube.ID) (changes []change) {
	if l.namespace() != "" {
		changes = append(changes, namespaceChanges...)
	}
	isOn := func(n document.Node) bool { return n.Is("true") }
	labels := slices.Concat(
		valuesAt(l.settings, "labels", "includeSelectors"), valuesAt(l.settings, "labels", "includeTemplates"))
	if l.settings.Get("commonLabels").Len() > 0 || slices.ContainsFunc(labels, isOn) {
		changes = append(changes, labelChanges...)
	}
	for _, entry := range valuesAt(l.settings, "replicas") {
		changes = append(changes, change{target: targetOf(entry), field: Field{"spec", "replicas"}})
	}
	// An affix mends only the end of a name that it joins.
	mendsStart := !l.settings.Get("namePrefix").IsNull() && strings.IndexAny(id.Name, "-.0123456789") == 0
	mendsEnd := !l.settings.Get("nameSuffix").IsNull() && strings.TrimRight(id.Name, "-.") != id.Name
	if mendsStart || mendsEnd {
		changes = append(changes, change{field: nameField})
	}
	return changes
}
