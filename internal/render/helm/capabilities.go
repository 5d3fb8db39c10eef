package helm

import (
	"bytes"
	"slices"
	"strings"

	"yamlsplit/internal/pattern"
	"yamlsplit/internal/schema/lifecycle"
)

// This file makes up for the cluster that "helm template" does not have.

// servedAPIs returns the kinds that a cluster tells Helm of, and that Helm does not assume without one.
func servedAPIs(release lifecycle.Release) (names []string) {
	for _, kind := range lifecycle.Kinds() {
		for _, api := range lifecycle.Versions(kind) {
			if api.Introduced <= release && !api.IsRemovedIn(release) && !strings.Contains(api.APIVersion, "alpha") {
				names = append(names, api.APIVersion, api.APIVersion+"/"+kind)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// asksCluster reports whether a template depends on a cluster's APIs or objects.
func asksCluster(text []byte, hasItsAPIs bool) bool {
	return !hasItsAPIs && bytes.Contains(text, []byte(".APIVersions.Has")) || bytes.Contains(text, []byte(`lookup "`))
}

// asksForAPI reports whether a line of the output gives an apiVersion that the templates ask Helm about.
// Without a cluster Helm claims every version that it knows, and no flag takes the removed ones away.
func (r *Rendering) asksForAPI(part *part, index int) bool {
	version, found := strings.CutPrefix(strings.TrimSpace(part.lines[index]), "apiVersion:")
	question := []byte(`APIVersions.Has "` + strings.Trim(version, ` "'`) + `"`)
	owner, _, _ := r.Chart.find(part.name)
	return found && slices.ContainsFunc(r.templatesOf(owner).texts,
		func(text []byte) bool { return bytes.Contains(text, question) })
}

var askedAPI = pattern.Lazy(`APIVersions\.Has +"([\w./-]+)"`)

// apisDemanded returns those that a pulled chart's template asks for before it refuses to render. The cluster
// most likely has them from a chart or an operator that is not seen here.
func (r *Rendering) apisDemanded() (names []string) {
	place := patterns().place.FindStringSubmatch(r.failure)
	if place == nil {
		return nil
	}
	if owner, path, _ := r.Chart.find(place[1]); owner.IsPulled() {
		for _, match := range askedAPI().FindAllSubmatch(owner.read(path), -1) {
			names = append(names, string(match[1]))
		}
	}
	return names
}
