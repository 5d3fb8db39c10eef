package helm

import (
	"cmp"
	"maps"
	"path"
	"regexp"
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

// peek is like child, and adds nothing to the tree.
func (t *valueTree) peek(key string) *valueTree { return cmp.Or(t.children[key], &valueTree{}) }

func (t *valueTree) keys() []string { return slices.Sorted(maps.Keys(t.children)) }

var (
	valuesPath   = pattern.Lazy(`[."]Values((?:\.\w+)*)`)
	definedName  = pattern.Lazy(`\b(?:define|block)\s+"([^"]+)"`)
	includedName = pattern.Lazy(`\b(?:include|template)\s+"([^"]+)"`)
)

// namesIn returns what a pattern's group matches, at each place.
func namesIn(text []byte, p *regexp.Regexp) (names []string) {
	for _, match := range p.FindAllSubmatch(text, -1) {
		names = append(names, string(match[1]))
	}
	return names
}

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
		for _, name := range namesIn(text, definedName()) {
			isDefined[name] = true
		}
		included = append(included, namesIn(text, includedName())...)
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
func UnreadValues(renderings []*Rendering) []*problem.Problem {
	// One file may be for several charts.
	charts, unreadBy := map[string]map[*Chart]bool{}, map[problem.Place]map[*Chart]bool{}
	var found []*problem.Problem
	for _, r := range renderings {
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
	return append(chartWarnings(renderings), slices.DeleteFunc(found, func(p *problem.Problem) bool {
		return !strings.HasPrefix(p.File, "\x00") && len(unreadBy[p.Place]) < len(charts[p.File])
	})...)
}

// chartWarnings returns those about each chart's own defaults and templates.
func chartWarnings(renderings []*Rendering) (warnings []*problem.Problem) {
	var charts []*Chart
	layers := map[*Chart][]document.Node{}
	for _, r := range renderings {
		if layers[r.Chart] == nil {
			charts = append(charts, r.Chart)
			layers[r.Chart] = []document.Node{}
		}
		for _, layer := range r.Values {
			layers[r.Chart] = append(layers[r.Chart], layer.root)
		}
	}
	for _, c := range charts {
		warnings = slices.Concat(warnings, c.strayDefaults(), c.misspeltReads(layers[c]))
	}
	return warnings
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
			if nearest := problem.Nearest(name, read.keys()); nearest != "" {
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
