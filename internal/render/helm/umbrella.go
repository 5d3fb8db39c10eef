package helm

import (
	"cmp"
	"slices"

	"github.com/Masterminds/semver/v3"

	"yamlsplit/internal/document"
	"yamlsplit/internal/placeholder"
	"yamlsplit/internal/problem"
)

// This file checks what can be known of a chart without its dependencies.

const (
	dependencyFailure = "missing in charts/ directory: "
	noTemplateFailure = "no template "
)

// leaveOutDependencies has the chart rendered without those that Helm has missed, and without the templates that they
// could change. It reports false if that would leave nothing that is sure to render as it would with them.
func (r *Rendering) leaveOutDependencies(names []string) bool {
	var entries []document.Node
	var keys []string
	for entry := range r.Chart.metadata.root.Get("dependencies").Items() {
		if slices.Contains(names, entry.Get("name").Text()) {
			entries = append(entries, entry)
			keys = append(keys, dependencyKey(entry))
		}
	}
	importsValues := func(entry document.Node) bool { return entry.Get("import-values").Len() > 0 }
	if len(entries) == 0 || slices.ContainsFunc(entries, importsValues) {
		return false
	}
	templates := r.ownTemplates(keys)
	if !slices.ContainsFunc(templates, func(t *ownTemplate) bool { return !t.isDependent && !t.isHelper() }) ||
		slices.ContainsFunc(templates, func(t *ownTemplate) bool { return t.isDependent && t.changesValues }) {
		return false
	}
	r.withoutEntries = entries
	for _, t := range templates {
		if t.isDependent {
			r.LeftOut = append(r.LeftOut, t.name)
			r.lacksSecret = r.lacksSecret || t.writesSecret
		}
	}
	return true
}

// checkDependencyVersions reports each version that "helm dependency build" would refuse.
func (r *Rendering) checkDependencyVersions() {
	for entry := range r.Chart.metadata.root.Get("dependencies").Items() {
		version := entry.Get("version")
		if placeholder.HasVariableOrTemplate(version.Text()) || !r.Chart.needsPull(entry) {
			continue
		}
		const hint = `write one such as "1.2.3" or "~1.2"`
		if version.Text() == "" { // Flux takes the latest
			p := entry.FirstKey().Problem(`this dependency has no "version", so Helm cannot get it`, hint)
			r.fail(p.AsWarning())
		} else if _, err := semver.NewConstraint(version.Text()); err != nil {
			r.fail(version.Problem(version.Shown()+" is no version or range, so Helm cannot get this dependency", hint))
		}
	}
}

func dependencyKey(entry document.Node) string {
	return cmp.Or(entry.Get("alias").Text(), entry.Get("name").Text())
}

// dependencyKeys returns the keys under which the dependencies take their values.
func (c *Chart) dependencyKeys() (keys []string) {
	for entry := range c.metadata.root.Get("dependencies").Items() {
		keys = append(keys, dependencyKey(entry))
	}
	return keys
}

// strayDefaults returns a warning for the first key of values.yaml that nothing reads, if a dependency gets no values.
// Those are then likely meant for it.
func (c *Chart) strayDefaults() []*problem.Problem {
	defaults, keys := c.defaults.root, c.dependencyKeys()
	isSet := func(key string) bool { return defaults.Get(key).Kind() != document.Missing }
	if len(keys) == 0 || slices.ContainsFunc(keys, isSet) || c.IsPulled() {
		return nil
	}
	inValues := &valueTree{}
	inValues.addPaths(c.defaults.text)
	read := &valueTree{isWhole: c.readPaths().isWhole}
	for key := range c.readPaths().children {
		read.child(key).isWhole = true
	}
	found := unreadIn(defaults, document.Node{}, read, inValues)
	if len(found) == 0 || len(c.TemplatesWith([]string{".Values"})) > 0 && len(found) < defaults.Len() {
		return nil
	}
	found[0].Hint = "a dependency gets only what stands under its name, such as " + problem.Quote(keys[0])
	return found[:1]
}
