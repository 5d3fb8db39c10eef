package helm

import (
	"maps"
	"path"
	"slices"
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/pattern"
	"yamlsplit/internal/problem"
)

// This file finds the values that no template reads. It goes by the templates' text: wherever that has a path such
// as .Values.a.b, all below the path counts as read.

// valueTree is the paths that a chart reads.
type valueTree struct {
	children map[string]*valueTree
	isWhole  bool
}

func (t *valueTree) child(key string) *valueTree {
	if t.children == nil {
		t.children = map[string]*valueTree{}
	}
	if t.children[key] == nil {
		t.children[key] = &valueTree{}
	}
	return t.children[key]
}

var (
	valuesPath   = pattern.Lazy(`[."]Values((?:\.\w+)*)`)
	definedName  = pattern.Lazy(`\b(?:define|block) +"([^"]+)"`)
	includedName = pattern.Lazy(`\b(?:include|template) +"([^"]+)"`)
)

func (t *valueTree) addPaths(text []byte) {
	for _, match := range valuesPath().FindAllSubmatch(text, -1) {
		t.at(string(match[1])).isWhole = true
	}
}

// at takes a path such as ".a.b".
func (t *valueTree) at(path string) *valueTree {
	for _, key := range strings.Split(path, ".")[1:] {
		t = t.child(key)
	}
	return t
}

// readPaths returns what the chart's templates read, and what Helm passes on to its dependencies.
func (c *Chart) readPaths() *valueTree {
	if c.paths != nil {
		return c.paths
	}
	c.paths = &valueTree{}
	isDefined := map[string]bool{}
	var included []string
	for _, file := range c.contents().files {
		if path.Ext(file.name) == ".md" || path.Ext(file.name) == ".tgz" {
			continue
		}
		text, _ := file.read() // tpl may run any file
		c.paths.addTemplate(text)
		for _, match := range definedName().FindAllSubmatch(text, -1) {
			isDefined[string(match[1])] = true
		}
		for _, match := range includedName().FindAllSubmatch(text, -1) {
			included = append(included, string(match[1]))
		}
	}
	if slices.ContainsFunc(included, func(name string) bool { return !isDefined[name] }) { // it is in an archive
		c.paths.isWhole = true
	}
	c.paths.addPaths([]byte(".Values.global .Values.tags"))
	for _, folder := range c.vendored() {
		c.paths.child(
			archiveName().ReplaceAllString(path.Base(strings.ReplaceAll(folder, `\`, "/")), "$1")).isWhole = true
	}
	for entry := range c.metadata.root.Get("dependencies").Items() {
		c.paths.child(entry.Get("name").Text()).isWhole = true
		c.paths.child(entry.Get("alias").Text()).isWhole = true
		for condition := range strings.FieldsSeq(strings.ReplaceAll(entry.Get("condition").Text(), ",", " ")) {
			c.paths.at("." + condition).isWhole = true
		}
	}
	return c.paths
}

// UnreadValues returns a warning for each key of some releases' values that none of their charts reads or has a default
// for.
func UnreadValues(renderings []*Rendering) (warnings []*problem.Problem) {
	// One file may be for several charts.
	charts, unreadBy := map[string]map[*Chart]bool{}, map[problem.Place]map[*Chart]bool{}
	var found []*problem.Problem
	isSeen := map[*Chart]bool{}
	for _, r := range renderings {
		if !isSeen[r.Chart] {
			isSeen[r.Chart] = true
			warnings = append(warnings, r.Chart.strayDefaults()...)
		}
		inValues := &valueTree{}
		for _, layer := range r.Values {
			inValues.addPaths(layer.text)
			file := layer.start.File
			if charts[file] == nil {
				charts[file] = map[*Chart]bool{}
			}
			charts[file][r.Chart] = true
		}
		for _, layer := range r.Values {
			if r.Output == nil && !r.LacksDependency || layer.root.IsNull() || layer.isPulled {
				continue
			}
			for _, p := range unreadIn(layer.root, r.Chart.defaults.root, r.Chart.readPaths(), inValues) {
				if unreadBy[p.Place] == nil {
					unreadBy[p.Place] = map[*Chart]bool{}
					found = append(found, p)
				}
				unreadBy[p.Place][r.Chart] = true
			}
		}
	}
	return append(warnings, slices.DeleteFunc(found, func(p *problem.Problem) bool {
		return !strings.HasPrefix(p.File, "\x00") && len(unreadBy[p.Place]) < len(charts[p.File])
	})...)
}

func unreadIn(values, defaults document.Node, read, inValues *valueTree) (found []*problem.Problem) {
	if read.isWhole || inValues.isWhole {
		return nil
	}
	for key, value := range values.Pairs() {
		name := key.Text()
		switch {
		case read.children[name] != nil:
			found = append(found, unreadIn(value, defaults.Get(name), read.children[name], inValues.child(name))...)
		case defaults.Get(name).Kind() != document.Missing, inValues.children[name] != nil, hasAnchor(value):
		default:
			hint := "check its indentation, or delete it"
			if nearest := problem.Nearest(name, slices.Sorted(maps.Keys(read.children))); nearest != "" {
				hint = "did you mean " + problem.Quote(nearest) + "?"
			}
			p := key.MaskedProblem("the chart never reads this key", hint)
			found = append(found, p.Under(problem.UnreadValue, 0).AsWarning())
		}
	}
	return found
}

// hasAnchor reports whether a value may be there only for aliases to repeat.
func hasAnchor(value document.Node) bool {
	text, from := value.Document().Text, value.Key().Offset()
	for n := range value.Scalars() {
		if anchor().Match(text[min(from, n.Offset()):min(n.Offset()+2, len(text))]) {
			return true
		}
		from = n.Offset()
	}
	return false
}

var anchor = pattern.Lazy(`[:-] +&\w`)
