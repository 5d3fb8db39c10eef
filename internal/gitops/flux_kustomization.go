package gitops

import (
	"cmp"
	"path/filepath"
	"slices"

	"yamlsplit/internal/document"
	"yamlsplit/internal/emit"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/render"
	"yamlsplit/internal/render/kustomize"
	"yamlsplit/internal/repo"
)

func (r *Reader) readKustomization(o *Object) []*Deployment {
	spec := o.spec()
	reference := spec.Get("sourceRef")
	// With no path it deploys the whole source. In a file, that is more often a patch for several Kustomizations.
	isFragment := o.By == nil && spec.Get("path").IsNull() && spec.Get("interval").IsNull()
	if reference.Kind() != document.Mapping || isFragment {
		return nil
	}
	d := newFluxDeployment(o, kube.Flux)
	d.Method = kube.ServerSide
	d.Decrypts = !spec.Get("decryption").IsNull()
	d.Prunes = spec.Get("prune").Is("true")
	d.Source = r.fluxSource(o, reference)
	path := spec.Get("path").Text()
	if source, inSource, isCopied := r.copiedFrom(o, reference, path); isCopied {
		d.Source = source
		path = inSource
	}
	r.buildAsFlux(d, spec, path, cmp.Or(spec.Get("path"), reference.Key()))
	return []*Deployment{d}
}

// buildAsFlux gives a deployment the build of a path in its source. The spec is a Kustomization's, or the zero Node.
func (r *Reader) buildAsFlux(d *Deployment, spec document.Node, path string, at document.Node) {
	top := r.findFolder(d, path, at)
	if top == "" {
		return
	}
	d.title = r.tree.Shown(d.Folder) + ", as " + d.title + " deploys it"
	files := r.artifactOf(d, top)
	d.Build = &kustomize.Request{
		Folder: d.Folder, At: at, Source: files, MayBeEmpty: true,
		Metadata: d.take(spec.Get("commonMetadata")),
		NoCharts: "Flux builds with Helm off; deploy the chart with a HelmRelease",
	}
	var own document.Node
	if files.hasKustomization(d.Folder) {
		own = r.kustomizationIn(d.Folder)
	} else {
		d.Build.IsListed = true
		d.Build.Resources = r.listAsFlux(files, d.Folder)
	}
	d.Build.Settings = r.fluxSettings(d, spec, own)
	if !spec.IsNull() {
		d.Variables = r.variablesOf(d)
	}
	d.Build.From = r.from(d)
}

// ByKubeconfig stands in the name of a cluster that Flux reaches from another.
const ByKubeconfig = ", by the kubeconfig "

func newFluxDeployment(o *Object, tool kube.Tool) *Deployment {
	d := newDeployment(o, tool)
	if remote := o.spec().Get("kubeConfig"); !remote.IsNull() {
		d.Cluster += ByKubeconfig +
			cmp.Or(remote.Get("secretRef", "name"), remote.Get("configMapRef", "name")).Text()
	}
	for dependency := range o.spec().Get("dependsOn").Items() {
		id := kube.ID{Kind: o.Kind, Name: dependency.Get("name").Text()}
		id.Namespace = cmp.Or(dependency.Get("namespace").Text(), o.Namespace)
		d.After = append(d.After, (&Object{Object: &kube.Object{ID: id}}).Title())
	}
	return d
}

func (r *Reader) kustomizationIn(folder string) document.Node {
	for _, name := range repo.KustomizationNames {
		if file := filepath.Join(folder, name); r.tree.Has(folder, name) {
			return render.Parse(file, r.tree.Read(file), render.Reading{Typing: document.Kubernetes}).First()
		}
	}
	return document.Node{}
}

// listAsFlux returns the resources of a folder that has no kustomization: each
// YAML file in and below it or, where a subfolder has a kustomization, that.
func (r *Reader) listAsFlux(files *artifact, folder string) (resources []string) {
	for _, file := range r.tree.List(folder, true) {
		resource := ""
		if slices.Contains([]string{".yaml", ".yml"}, filepath.Ext(file)) {
			resource = file
		}
		for above := filepath.Dir(file); above != folder; above = filepath.Dir(above) {
			if files.hasKustomization(above) {
				resource = above
			}
		}
		isListed := len(resources) > 0 && resources[len(resources)-1] == resource
		if resource != "" && !isListed && (resource != file || files.leavesOut(file) == "" && r.tree.IsFile(file)) {
			resources = append(resources, resource)
		}
	}
	return resources
}

// fluxSettings returns what a Kustomization or a post-renderer writes into a kustomization, which may be the zero Node.
func (r *Reader) fluxSettings(d *Deployment, spec, own document.Node) (settings []kustomize.Setting) {
	add := func(field string, n document.Node) {
		if !d.take(n).IsNull() && !n.Is("") || n.Len() > 0 {
			settings = append(settings, kustomize.Setting{Field: field, Node: n})
		}
	}
	add("namespace", spec.Get("targetNamespace"))
	add("namePrefix", spec.Get("namePrefix"))
	add("nameSuffix", spec.Get("nameSuffix"))
	for patch := range spec.Get("patches").Items() {
		add("patches", patch)
	}
	for component := range spec.Get("components").Items() {
		if !spec.Get("ignoreMissingComponents").Is("true") ||
			r.tree.IsFolder(filepath.Join(d.Folder, component.Text())) {
			add("components", component)
		}
	}
	for entry := range spec.Get("images").Items() {
		merged := ownImage(own, entry.Get("name").Text())
		merged.newName = cmp.Or(entry.Get("newName").Text(), merged.newName)
		if tag, digest := entry.Get("newTag").Text(), entry.Get("digest").Text(); tag != "" || digest != "" {
			merged.newTag = tag
			merged.digest = digest
		}
		settings = append(settings, merged.setting(d.take(entry)))
	}
	return settings
}

// image is an entry of a kustomization's "images".
type image struct{ name, newName, newTag, digest string }

func ownImage(kustomization document.Node, name string) image {
	for entry := range kustomization.Get("images").Items() {
		if entry.Get("name").Is(name) {
			return image{name, entry.Get("newName").Text(), entry.Get("newTag").Text(), entry.Get("digest").Text()}
		}
	}
	return image{name: name}
}

func (i image) setting(at document.Node) kustomize.Setting {
	var fields emit.Record
	fields.String("name", i.name)
	fields.String("newName", i.newName)
	fields.String("newTag", i.newTag)
	fields.String("digest", i.digest)
	return kustomize.Setting{Field: "images", Node: at, JSON: string(fields.Line()), Replaces: i.name}
}
