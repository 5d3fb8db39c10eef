package helm

import (
	"bytes"
	"slices"
	"strings"
	"sync"

	"yamlsplit/internal/kube"
	"yamlsplit/internal/pattern"
	"yamlsplit/internal/render"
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
	version = strings.Trim(version, ` "'`)
	question := []byte(`APIVersions.Has "` + version + `"`)
	owner, _, _ := r.Chart.find(part.name)
	return found && (slices.Contains(r.assumedAPIs, version) || slices.ContainsFunc(r.templatesOf(owner).texts,
		func(text []byte) bool { return bytes.Contains(text, question) }))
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

var askedGroup = pattern.Lazy(`APIVersions\.Has +(?:\(printf +)?"(([\w-]+\.[\w.-]+)/\w+)`)

// apisPreferred returns the other versions that a pulled chart asks for, of the custom kinds that it writes and that
// nothing else shows a version of. If it is told of none, it falls back on one that clusters have long dropped.
func (r *Rendering) apisPreferred() (names []string) {
	if r.failure != "" || !r.Chart.IsPulled() && len(r.Chart.pulled) == 0 {
		return nil
	}
	written := sync.OnceValue(func() []*kube.Object { return render.Parse("", r.text, asHelm).Objects })
	for _, text := range r.Chart.TemplatesWith([]string{"APIVersions.Has"}) {
		for _, match := range askedGroup().FindAllSubmatch(text, -1) {
			asked, group := string(match[1]), string(match[2])
			if lifecycle.IsBuiltIn(group) || !bytes.Contains(r.text, []byte(group+"/")) {
				continue
			}
			for _, o := range written() {
				isShown := slices.Contains(r.APIVersions, o.APIVersion+"/"+o.Kind)
				if o.Group == group && o.APIVersion != asked && !isShown {
					names = append(names, asked, asked+"/"+o.Kind)
				}
			}
		}
	}
	return names
}
