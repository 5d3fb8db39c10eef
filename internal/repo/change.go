package repo

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/kube"
)

// Field is the keys that lead to a value. The items of a list are not told apart.
type Field []string

func (f Field) leadsTo(other Field) bool {
	return len(f) <= len(other) && slices.Equal(f, other[:len(f)])
}

// change is a field that a layer writes.
type change struct {
	target
	field Field
	// onlyAdds is set if what was there stays, as when a label is added.
	onlyAdds bool
}

// target is the objects that a change applies to. Selectors are not followed, so it may take in too many.
type target struct {
	kind, name string // regular expressions; "" matches all
}

func targetOf(n document.Node) target { return target{n.Get("kind").Text(), n.Get("name").Text()} }

func (t target) matches(id kube.ID) bool {
	// An overlay may know an object by its name with a prefix or suffix.
	return matchesWhole(t.kind, id.Kind) && (strings.Contains(t.name, id.Name) || matchesWhole(t.name, id.Name))
}

func matchesWhole(pattern, text string) bool {
	if pattern == "" || pattern == text || HasVariable([]byte(pattern+text)) {
		return true
	}
	if !strings.ContainsAny(pattern, `*+?|([^$\`) {
		return false
	}
	matches, err := regexp.MatchString("^(?:"+pattern+")$", text)
	return matches || err != nil
}

// changeList gathers the changes of one layer.
type changeList struct {
	tree    *Tree
	folder  string
	changes []change
}

// edits returns the changes that a layer's patches, replacements and transformers make.
func (t *Tree) edits(l *layer) []change {
	if l.hasChanges {
		return l.changes
	}
	c := changeList{tree: t, folder: l.folder}
	for _, field := range []string{"patches", "patchesStrategicMerge", "patchesJson6902"} {
		for _, entry := range valuesAt(l.settings, field) {
			c.addPatchEntry(entry)
		}
	}
	c.addReplacements(l.settings)
	for _, entry := range valuesAt(l.settings, "transformers") {
		c.addTransformers(entry)
	}
	l.changes = c.changes
	l.hasChanges = true
	return l.changes
}

// load returns the documents in a file, or in text that is written in place of a path.
func (c *changeList) load(pathOrText document.Node) []document.Node {
	switch text := pathOrText.Text(); {
	case text == "":
		return nil
	case isInline(text):
		return c.tree.parseNodes(text)
	default:
		return c.tree.readNodes(filepath.Join(c.folder, text))
	}
}

// addPatchEntry takes a path, a patch, or a mapping that has one of them and perhaps a target.
func (c *changeList) addPatchEntry(entry document.Node) {
	patches := slices.Concat(c.load(entry), c.load(entry.Get("path")), c.tree.parseNodes(entry.Get("patch").Text()))
	for _, patch := range patches {
		to := target{patch.Get("kind").Text(), patch.Get("metadata", "name").Text()}
		if !entry.Get("target").IsNull() {
			to = targetOf(entry.Get("target"))
		}
		if patch.Kind() == document.Sequence {
			c.addOperations(to, patch)
		} else {
			c.addMerge(to, patch, entry.Get("options", "allowNameChange").Is("true"))
		}
	}
}

func (c *changeList) addMerge(to target, patch document.Node, renames bool) {
	var all changeList
	all.addLeaves(change{target: to}, patch, false)
	for _, each := range all.changes {
		picksObject := slices.ContainsFunc(identity, func(f Field) bool { return slices.Equal(f, each.field) })
		if !picksObject || renames {
			c.changes = append(c.changes, each)
		}
	}
}

var (
	nameField      = Field{"metadata", "name"}
	namespaceField = Field{"metadata", "namespace"}
	identity       = []Field{{"apiVersion"}, {"kind"}, nameField, namespaceField}
)

// addLeaves adds a change for each value below n.
func (c *changeList) addLeaves(at change, n document.Node, isItem bool) {
	if n.Len() == 0 || !n.Get("$patch").IsNull() {
		c.changes = append(c.changes, at)
		return
	}
	for item := range n.Items() {
		c.addLeaves(at, item, true)
	}
	for key, value := range n.Pairs() {
		inner := at
		inner.field = append(slices.Clip(at.field), key.Text())
		// An item's name picks the item, and so cannot mend a bad one.
		inner.onlyAdds = at.onlyAdds || isItem && key.Is("name")
		c.addLeaves(inner, value, false)
	}
}

// addOperations takes a JSON patch.
func (c *changeList) addOperations(to target, patch document.Node) {
	unescape := strings.NewReplacer("~1", "/", "~0", "~")
	for operation := range patch.Items() {
		steps := strings.Split(strings.TrimPrefix(operation.Get("path").Text(), "/"), "/")
		at := change{target: to}
		for _, step := range steps {
			if !isPosition(step) {
				at.field = append(at.field, unescape.Replace(step))
			}
		}
		switch op := operation.Get("op"); {
		case op.Is("test"):
		case op.Is("add") && isPosition(steps[len(steps)-1]):
			at.onlyAdds = true
			c.addLeaves(at, operation.Get("value"), true)
		default:
			c.changes = append(c.changes, at)
		}
	}
}

// isPosition reports whether a step of a path picks items of a list.
func isPosition(step string) bool {
	return strings.Trim(step, "0123456789*-") == "" || strings.HasPrefix(step, "[") && strings.Contains(step, "=")
}

var fieldPathStep = lazyPattern(`\[[^\]]*\]|(\\.|[^.])+`)

func (c *changeList) addReplacements(settings document.Node) {
	for _, entry := range valuesAt(settings, "replacements") {
		for _, replacement := range append(c.load(entry.Get("path")), entry) {
			for _, to := range valuesAt(replacement, "targets") {
				c.addReplacementTarget(to)
			}
		}
	}
}

func (c *changeList) addReplacementTarget(to document.Node) {
	at := change{target: targetOf(to.Get("select")), field: nameField}
	paths := valuesAt(to, "fieldPaths")
	if len(paths) == 0 {
		c.changes = append(c.changes, at)
	}
	for _, path := range paths {
		at.field = nil
		for _, step := range fieldPathStep().FindAllString(path.Text(), -1) {
			if !isPosition(step) {
				at.field = append(at.field, strings.ReplaceAll(strings.Trim(step, "[]"), `\.`, "."))
			}
		}
		c.changes = append(c.changes, at)
	}
}

func (c *changeList) addTransformers(entry document.Node) {
	transformers := c.load(entry)
	if len(transformers) == 0 { // a folder, or something remote
		c.changes = append(c.changes, change{onlyAdds: true})
	}
	for _, transformer := range transformers {
		before := len(c.changes)
		c.addPatchEntry(transformer)
		for _, path := range valuesAt(transformer, "paths") {
			c.addPatchEntry(path)
		}
		c.addReplacements(transformer)
		kind := transformer.Get("kind").Text()
		for _, spec := range valuesAt(transformer, "fieldSpecs") {
			field := strings.Split(strings.ReplaceAll(spec.Get("path").Text(), "[]", ""), "/")
			addsKeys := kind == "LabelTransformer" || kind == "AnnotationsTransformer"
			c.changes = append(c.changes, change{target{kind: spec.Get("kind").Text()}, field, addsKeys})
		}
		if kind == "NamespaceTransformer" {
			c.changes = append(c.changes, namespaceChanges...)
		}
		if len(c.changes) == before { // a plugin, which may do anything
			c.changes = append(c.changes, change{onlyAdds: true})
		}
	}
}

var namespaceChanges = []change{
	{field: namespaceField},
	{target: target{kind: "Namespace"}, field: nameField},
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
	labels := slices.Concat(valuesAt(l.settings, "labels", "includeSelectors"), valuesAt(l.settings, "labels", "includeTemplates"))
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
