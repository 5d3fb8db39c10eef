package helm

import (
	"cmp"
	"path/filepath"
	"strings"

	"yamlsplit/internal/document"
)

func (d *deployer) fluxReleases() []*Release {
	spec := d.root.Get("spec")
	chart := spec.Get("chart", "spec")
	source := chart.Get("sourceRef")
	if chart.Get("chart").IsNull() || !source.Get("kind").Is("GitRepository") {
		return nil
	}
	root, isLocal := d.LocalTop("GitRepository/"+source.Get("name").Text(), chart.Get("chart"))
	if !isLocal {
		return nil
	}
	r := d.newRelease(Flux, root, chart.Get("chart").Text())
	if r == nil {
		return nil
	}
	namespace := cmp.Or(spec.Get("targetNamespace").Text(), d.root.Get("metadata", "namespace").Text())
	r.setName(fluxReleaseName(d.root), namespace)
	for entry := range chart.Get("valuesFiles").Items() {
		r.addFile(root, filepath.Join(root, entry.Text()), entry, chart.Get("ignoreMissingValuesFiles").Is("true"))
	}
	for reference := range spec.Get("valuesFrom").Items() {
		r.addFluxReference(reference)
	}
	r.addTree(spec.Get("values"))
	// A post-renderer's patches, like more values, may mend what the chart writes.
	r.HasUnknownValues = r.HasUnknownValues || spec.Get("postRenderers").Len() > 0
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
func (r *Release) addFluxReference(reference document.Node) {
	var text document.Node
	if reference.Get("kind").Is("ConfigMap") {
		holder := r.deployer.ConfigMap(r.deployer.root, reference.Get("name").Text())
		text = holder.Get("data", cmp.Or(reference.Get("valuesKey").Text(), "values.yaml"))
	}
	if text.IsNull() || !reference.Get("targetPath").IsNull() {
		r.HasUnknownValues = true
	} else {
		r.addText(text)
	}
}
