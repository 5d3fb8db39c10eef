package repo

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/schema/lifecycle"
)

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
	text := pathOrText.Text()
	switch {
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
		to := newTarget(patch.Get("kind").Text(), patch.Get("metadata", "name").Text())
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

// mergeKeys pick the item of a list that a strategic merge changes, and so cannot mend a bad value of their own.
var mergeKeys = []string{"name", "containerPort", "port", "mountPath", "devicePath", "ip", "topologyKey"}

// addLeaves adds a change for each value below n.
func (c *changeList) addLeaves(at change, n document.Node, isItem bool) {
	// Only the lists of built-in kinds are merged.
	isCustom := at.kind.text != "" && len(lifecycle.Versions(at.kind.text)) == 0
	isReplaced := n.Kind() == document.Sequence && isCustom || !n.Get("$patch").IsNull()
	if n.Len() == 0 || isReplaced {
		at.onlyAdds = at.onlyAdds || n.Kind() == document.Mapping && !isReplaced
		c.changes = append(c.changes, at)
		return
	}
	for item := range n.Items() {
		c.addLeaves(at.pick(anyIndex, item.Get("name").Text()), item, true)
	}
	for key, value := range n.Pairs() {
		inner := at.step(key.Text())
		inner.onlyAdds = at.onlyAdds || isItem && slices.Contains(mergeKeys, key.Text())
		c.addLeaves(inner, value, false)
	}
}

// addOperations takes a JSON patch.
func (c *changeList) addOperations(to target, patch document.Node) {
	unescape := strings.NewReplacer("~1", "/", "~0", "~")
	for operation := range patch.Items() {
		at := change{target: to}
		var endsAtItem bool
		for step := range strings.SplitSeq(strings.TrimPrefix(operation.Get("path").Text(), "/"), "/") {
			at, endsAtItem = follow(at, step, unescape.Replace(step))
		}
		op := operation.Get("op")
		switch {
		case op.Is("test"):
		case op.Is("add") && endsAtItem:
			at.onlyAdds = true
			c.addLeaves(at, operation.Get("value"), true)
		default:
			c.changes = append(c.changes, at)
		}
	}
}

// follow takes a step of a JSON patch's or a replacement's path. Key is what the step means if it picks no item.
func follow(at change, step, key string) (next change, isItem bool) {
	if index, err := strconv.Atoi(step); err == nil {
		return at.pick(index, ""), true
	}
	if name, isByName := strings.CutPrefix(step, "[name="); isByName {
		return at.pick(anyIndex, strings.TrimSuffix(name, "]")), true
	}
	if step == "" || step == "-" || step == "*" || strings.HasPrefix(step, "[") && strings.Contains(step, "=") {
		return at, true
	}
	return at.step(key), false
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
	selected := targetOf(to.Get("select"))
	paths := valuesAt(to, "fieldPaths")
	if len(paths) == 0 {
		c.changes = append(c.changes, change{target: selected, field: nameField})
	}
	for _, path := range paths {
		at := change{target: selected}
		for _, step := range fieldPathStep().FindAllString(path.Text(), -1) {
			at, _ = follow(at, step, strings.ReplaceAll(strings.Trim(step, "[]"), `\.`, "."))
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
			to := newTarget(spec.Get("kind").Text(), "")
			c.changes = append(c.changes, change{target: to, field: field, onlyAdds: addsKeys})
		}
		if kind == "NamespaceTransformer" {
			c.changes = append(c.changes, namespaceChanges...)
		}
		if len(c.changes) == before { // a plugin, which may do anything
			c.changes = append(c.changes, change{onlyAdds: true})
		}
	}
}
