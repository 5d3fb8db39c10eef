package gitops

import (
	"cmp"
	"path/filepath"
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/render/helm"
	"yamlsplit/internal/render/kustomize"
)

func (r *Reader) readRelease(o *Object) []*Deployment {
	spec := o.spec()
	if spec.Get("chart", "spec", "chart").IsNull() && spec.Get("chartRef").IsNull() { // it is a patch
		return nil
	}
	d := newFluxDeployment(o, kube.FluxHelm)
	d.Method = kube.HelmApply
	d.Prunes = true
	d.Namespace = cmp.Or(spec.Get("targetNamespace").Text(), o.Namespace)
	release := newFluxRelease(d)
	d.release = cmp.Or(spec.Get("storageNamespace").Text(), o.Namespace) + "/" + d.Namespace + "/" + release.Name
	if r.findFluxChart(d, release) {
		release.Chart = r.Chart(d.Folder)
		r.deployAsFlux(d, release)
	} else {
		r.addFluxValues(d, release)
		d.keepProblemsOf(release)
	}
	return []*Deployment{d}
}

func newFluxRelease(d *Deployment) *helm.Release {
	spec := d.Owner.spec()
	return &helm.Release{
		Name: fluxReleaseName(d.Owner), Namespace: d.Namespace, IncludesCRDs: !spec.Get("install", "crds").Is("Skip"),
		SkipsSchema: spec.Get("install", "disableSchemaValidation").Is("true"),
	}
}

func (r *Reader) addFluxValues(d *Deployment, release *helm.Release) {
	for reference := range d.Owner.spec().Get("valuesFrom").Items() {
		r.addValuesFrom(d, release, reference)
	}
	if values := d.take(d.Owner.spec().Get("values")); !values.IsNull() {
		release.Add(helm.TreeValues(values))
	}
}

// deployAsFlux takes a release that has its chart.
func (r *Reader) deployAsFlux(d *Deployment, release *helm.Release) {
	spec, folder := d.Owner.spec(), cmp.Or(d.Folder, filepath.Dir(d.anchor))
	r.addFluxValues(d, release)
	for renderer := range spec.Get("postRenderers").Items() {
		d.PostRenderers = append(d.PostRenderers, kustomize.Request{
			Folder: folder, At: renderer.FirstKey(),
			Settings: r.fluxSettings(d, renderer.Get("kustomize"), document.Node{}),
		})
	}
	if metadata := d.take(spec.Get("commonMetadata")); metadata.Len() > 0 {
		d.PostRenderers = append(d.PostRenderers,
			kustomize.Request{Folder: folder, At: metadata.Key(), Metadata: metadata})
	}
	r.deployChart(d, release)
	for i := range d.PostRenderers {
		d.PostRenderers[i].From = release.From
	}
}

// awaitFluxChart takes the spec of the HelmChart, or the zero Node if the chart comes from an OCIRepository.
func (r *Reader) awaitFluxChart(d *Deployment, remote helm.Remote, chart document.Node) {
	d.awaitChart(remote, d.Source.Name, func(pulled *helm.Chart) {
		spec, release := d.Owner.spec(), newFluxRelease(d)
		release.Chart = pulled
		release.ChartAt = cmp.Or(spec.Get("chartRef", "name"), remote.VersionAt, remote.At)
		release.SkipsTests = !spec.Get("test", "enable").Is("true")
		for entry := range chart.Get("valuesFiles").Items() {
			d.addPulledValues(release, entry, chart.Get("ignoreMissingValuesFiles").Is("true"))
			release.VersionSuffix = "1" // the HelmChart's generation
		}
		release.SkipsDefaults = len(release.Values) > 0
		if chart.IsNull() && len(r.writtenWith("DisableChartDigestTracking=true")) == 0 {
			release.VersionSuffix = "0123456789ab" // the digest
		}
		r.deployAsFlux(d, release)
	})
}

// findFluxChart reports whether the chart is in this repository. If so, it adds what the HelmChart says of it.
func (r *Reader) findFluxChart(d *Deployment, release *helm.Release) bool {
	holder, chart := d.Owner, d.Owner.spec().Get("chart", "spec")
	if reference := d.Owner.spec().Get("chartRef"); !reference.IsNull() {
		d.Source.Name = reference.Get("kind").Text() + "/" + reference.Get("name").Text()
		if source, path, isCopied := r.copiedFrom(d.Owner, reference, ""); isCopied {
			d.Source = source
			return r.findFolder(d, path, reference.Key()) != "" && r.hasChart(d, reference.Key())
		}
		if holder = r.sourceObject(d.Owner, reference); holder == nil || holder.Kind != "HelmChart" {
			r.awaitFluxChart(d, ociRepositoryRemote(reference, holder), document.Node{})
			return false
		}
		chart = holder.spec()
	}
	d.Source = r.fluxSource(holder, chart.Get("sourceRef"))
	path := chart.Get("chart")
	switch {
	case chart.Get("sourceRef", "kind").Is("HelmRepository"):
		d.Source.Path = path.Text()
		r.awaitFluxChart(d, helmRepositoryRemote(chart, d.Source.object), chart)
		return false
	case strings.HasSuffix(path.Text(), ".tgz"):
		d.Source.Path = path.Text()
		r.awaitFluxChart(d, helm.Remote{Obstacle: "its chart is an archive in a source of Flux's"}, chart)
		return false
	}
	top := r.findFolder(d, path.Text(), cmp.Or(path, d.Owner.Root.FirstKey()))
	if top == "" || !r.hasChart(d, path) {
		return false
	}
	for entry := range chart.Get("valuesFiles").Items() {
		file := filepath.Join(top, filepath.Join("/", entry.Text()))
		r.addValuesFile(d, release, valuesFile{top, file, entry, chart.Get("ignoreMissingValuesFiles").Is("true")})
	}
	release.SkipsDefaults = len(release.Values) > 0
	if chart.Get("reconcileStrategy").Is("Revision") {
		release.VersionSuffix = "0123456789ab" // the commit
	}
	if chart.Get("valuesFiles").Len() > 0 {
		release.VersionSuffix = strings.TrimPrefix(release.VersionSuffix+".1", ".") // the HelmChart's generation
	}
	return true
}

func fluxReleaseName(o *Object) string {
	const longest = 53 // Flux shortens a longer name, and ends it with a hash
	name := o.Name
	if target := o.spec().Get("targetNamespace").Text(); target != "" {
		name = target + "-" + name
	}
	return cmp.Or(o.spec().Get("releaseName").Text(), strings.TrimRight(name[:min(len(name), longest)], "-."))
}

// addValuesFrom never reads a Secret's values, which a finding could then show.
func (r *Reader) addValuesFrom(d *Deployment, release *helm.Release, reference document.Node) {
	holder := r.referent(d.Owner, d.take(reference))
	if holder == nil || holder.Root.Get("data").Len()+holder.Root.Get("stringData").Len() == 0 {
		release.HasUnknownValues = true
		return
	}
	key := cmp.Or(reference.Get("valuesKey").Text(), "values.yaml")
	text := cmp.Or(holder.Root.Get("stringData", key), holder.Root.Get("data", key))
	switch {
	case text.Kind() == document.Missing && reference.Get("optional").Is("true"):
	case text.Kind() == document.Missing && !isUnknown(key):
		release.HasUnknownValues = true
		d.fail(cmp.Or(reference.Get("valuesKey"), reference.Get("name")), problem.BuildError,
			"the "+holder.Kind+" "+problem.Quote(holder.Name)+" has no key "+problem.Quote(key),
			`add the key, or name one that it has under "valuesKey"`)
	case text.IsNull(), holder.IsSecret(), holder.IsEncrypted():
		release.HasUnknownValues = true
	case reference.Get("targetPath").Text() != "":
		addTargetPath(release, reference, d.take(text))
	default:
		release.Add(helm.TextValues(r.outputs, d.take(text)))
	}
}

// addTargetPath sets one value. Flux reads it as Helm's flags do, and quotes around it make it a string.
func addTargetPath(release *helm.Release, reference, value document.Node) {
	const longest = 64 << 10 // Linux limits the length of one argument
	p := helm.Parameter{Flag: "--set", Name: reference.Get("targetPath").Text(), Value: value.Text(), At: value}
	isIn := func(quote string) bool { return strings.HasPrefix(p.Value, quote) && strings.HasSuffix(p.Value, quote) }
	switch {
	case len(p.Value) > longest || helm.HasVariable(p.Name+p.Value) || value.Document().IsPrivate:
		release.HasUnknownValues = true
		return
	case reference.Get("literal").Is("true"):
		p.Flag = "--set-literal"
	case isIn(`"`) || isIn("'"):
		p.Flag = "--set-string"
		p.Value = strings.Trim(p.Value, `"'`)
	}
	release.Parameters = append(release.Parameters, p)
}
