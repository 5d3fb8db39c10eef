package helm

import (
	"path"
	"slices"
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/pattern"
)

// This file finds the templates of a chart whose output a missing dependency could change. It goes by their text.

// ownTemplate is a file in a chart's own templates folder.
type ownTemplate struct {
	name              string
	defines, includes []string
	isDependent       bool
	writesSecret      bool
	changesValues     bool // for the templates that run after it
}

func (t *ownTemplate) isHelper() bool {
	return strings.HasPrefix(path.Base(t.name), "_") || path.Base(t.name) == "NOTES.txt"
}

// ownTemplates marks those that read a dependency's defaults or include its templates, directly or through others.
// Keys are those under which the missing dependencies take their values.
func (r *Release) ownTemplates(keys []string) (all []*ownTemplate) {
	isDefined := map[string]bool{}
	includers := map[string][]*ownTemplate{}
	for _, file := range r.Chart.contents().files {
		if !strings.HasPrefix(file.name, "templates/") {
			continue
		}
		text, _ := file.read() // Helm has read it
		t := &ownTemplate{
			name: file.name, defines: namesIn(text, definedName()), includes: namesIn(text, includedName()),
			isDependent: r.readsDependency(text, keys), changesValues: valuesChange().Match(text),
			writesSecret: secretKind().Match(text),
		}
		for _, name := range t.defines {
			isDefined[name] = true
		}
		for _, name := range t.includes {
			includers[name] = append(includers[name], t)
		}
		all = append(all, t)
	}
	var mark func(*ownTemplate)
	mark = func(t *ownTemplate) {
		t.isDependent = true
		for _, name := range t.defines {
			waiting := includers[name]
			delete(includers, name)
			for _, includer := range waiting {
				mark(includer)
			}
		}
	}
	for _, t := range all {
		if t.isDependent || slices.ContainsFunc(t.includes, func(name string) bool { return !isDefined[name] }) {
			mark(t)
		}
	}
	return all
}

// reachesAnywhere matches what may lead to any dependency, or run a template that the text does not name.
var reachesAnywhere = pattern.Lazy(`\.Subcharts|\.Dependencies|\b(?:include|template)\s+[^"\s]|\btpl\b`)

var secretKind = pattern.Lazy(`\bkind"?: *["']?(?:Secret\b|\{\{)`)

var valuesChange = pattern.Lazy(`\b(?:set|unset|(?:m|mustM)erge(?:Overwrite)?)\s+\(?\$?\w*\.Values\b`)

func (r *Release) readsDependency(text []byte, keys []string) bool {
	return slices.ContainsFunc(action().FindAll(text, -1), reachesAnywhere().Match) || r.readsDefaultOf(text, keys)
}

// readsDefaultOf reports whether a template may read a value of a dependency that the release does not set itself.
func (r *Release) readsDefaultOf(text []byte, keys []string) bool {
	for _, match := range valuesPath().FindAllSubmatch(text, -1) {
		steps := strings.Split(string(match[1]), ".")[1:]
		if len(steps) == 0 || slices.Contains(keys, steps[0]) && !r.setsWhole(steps) {
			return true
		}
	}
	return false
}

// setsWhole reports whether a value replaces any default. Helm merges mappings, and null may keep one.
func (r *Release) setsWhole(steps []string) bool {
	for _, layer := range slices.Backward(r.layers()) {
		if kind := layer.root.Get(steps...).Kind(); kind != document.Missing {
			return kind != document.Mapping && kind != document.Null
		}
	}
	return false
}
