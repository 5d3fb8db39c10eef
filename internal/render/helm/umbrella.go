package helm

import (
	"slices"
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/emit"
	"yamlsplit/internal/pattern"
	"yamlsplit/internal/problem"
)

// This file checks what can be known of a chart without its dependencies.

const dependencyFailure = "missing in charts/ directory: "

// ownFailure matches a template that does not parse, or reads a field that Helm never gives it.
var ownFailure = pattern.Lazy(`^parse error at |at <\.[a-z][\w.]*>:\s+nil pointer`)

// failureOfOwnTemplates renders the chart with no dependencies. It returns "" unless they could not cure the failure.
func (r *Rendering) failureOfOwnTemplates() string {
	j := r.job()
	metadata := r.Chart.metadata.root
	j.replaced["Chart.yaml"] = emit.JSON(nil, metadata.Without([]document.Node{metadata.Get("dependencies")}))
	var clues []string
	for _, name := range r.Chart.dependencyKeys() {
		clues = append(clues, ".Values."+name, `"`+name+`"`)
	}
	if len(r.Chart.TemplatesWith([]string{"{{"})) == 0 || len(r.Chart.TemplatesWith(clues)) > 0 {
		return ""
	}
	a, err := r.renderer.start(j, r.Chart, r.Title)()
	if err != nil || !ownFailure().MatchString(a.failure) || strings.Contains(a.failure, "error calling") {
		return ""
	}
	return a.failure
}

// dependencyKeys returns the keys under which the dependencies take their values.
func (c *Chart) dependencyKeys() (keys []string) {
	for entry := range c.metadata.root.Get("dependencies").Items() {
		if alias := entry.Get("alias").Text(); alias != "" {
			keys = append(keys, alias)
		} else {
			keys = append(keys, entry.Get("name").Text())
		}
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
