package helm

import (
	"cmp"
	"path/filepath"
	"strings"

	"yamlsplit/internal/document"
)

func fluxReleases(release *Object, repository Repository) []*Release {
	spec := release.Root.Get("spec")
	chart := spec.Get("chart", "spec")
	namespace := release.Root.Get("metadata", "namespace").Text()
	root, isLocal := repository.FluxRoot(chart.Get("sourceRef"), namespace)
	if !isLocal || chart.Get("chart").IsNull() {
		return nil
	}
	r := newRelease(release, root, chart.Get("chart").Text())
	if r == nil {
		return nil
	}
	r.setName(fluxReleaseName(release.Root), cmp.Or(spec.Get("targetNamespace").Text(), namespace))
	for entry := range chart.Get("valuesFiles").Items() {
		r.addFile(root, filepath.Join(root, entry.Text()), entry, chart.Get("ignoreMissingValuesFiles").Is("true"))
	}
	for reference := range spec.Get("valuesFrom").Items() {
		r.addFluxReference(reference, repository)
	}
	r.addTree(spec.Get("values"))
	// A post-renderer's patches, like more values, may mend what the chart writes.
	r.hasUnknownValues = r.hasUnknownValues || spec.Get("postRenderers").Len() > 0
	if spec.Get("install", "disableSchemaValidation").Is("true") {
		r.flags = append(r.flags, skipSchema)
	}
	return []*Release{r}
}

func fluxReleaseName(release document.Node) string {
	const longest = 53 // Flux shortens a longer name, and ends it with a hash
	name := release.Get("metadata", "name").Text()
	if target := release.Get("spec", "targetNamespace").Text(); target != "" {
		name = target + "-" + name
	}
	return cmp.Or(release.Get("spec", "releaseName").Text(), strings.TrimRight(name[:min(len(name), longest)], "-."))
}

// addFluxReference never reads a Secret, whose values a finding could then show.
func (r *Release) addFluxReference(reference document.Node, repository Repository) {
	var holder *Object
	if reference.Get("kind").Is("ConfigMap") {
		holder = repository.ConfigMap(reference.Get("name").Text())
	}
	var text document.Node
	if holder != nil {
		text = holder.Root.Get("data", cmp.Or(reference.Get("valuesKey").Text(), "values.yaml"))
	}
	if text.IsNull() || !reference.Get("targetPath").IsNull() {
		r.hasUnknownValues = true
	} else {
		r.addText(holder, text)
	}
}
