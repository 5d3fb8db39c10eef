package gitops

import (
	"bytes"
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/pattern"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/render"
	"yamlsplit/internal/render/helm"
	"yamlsplit/internal/repo"
	"yamlsplit/internal/unchecked"
)

// argoSources returns an Application's sources. "sources" wins over "source".
func argoSources(spec document.Node) []document.Node {
	if spec.Get("sources").Len() > 0 {
		return slices.Collect(spec.Get("sources").Items())
	}
	if spec.Get("source").Kind() == document.Mapping {
		return []document.Node{spec.Get("source")}
	}
	return nil
}

// layered is a source, followed by the files that are merged into it.
type layered []document.Node

// get returns the last value at a path.
func (l layered) get(path ...string) (value document.Node) {
	for _, layer := range l {
		value = cmp.Or(layer.Get(path...), value)
	}
	return value
}

func (r *Reader) readApplication(o *Object) (deployments []*Deployment) {
	sources := argoSources(o.spec())
	for _, source := range sources {
		isOnlyForValues := source.Get("chart").IsNull() && source.Get("path").Text() == "" &&
			(len(sources) > 1 || !source.Get("ref").IsNull() || o.By == nil)
		if !isOnlyForValues {
			d := newArgoDeployment(o)
			r.readArgoSource(d, source)
			deployments = append(deployments, d)
		}
	}
	return deployments
}

const inCluster = "kubernetes.default.svc"

func newArgoDeployment(o *Object) *Deployment {
	d := newDeployment(o, kube.ArgoCD)
	destination, policy := o.spec().Get("destination"), o.spec().Get("syncPolicy")
	name := cmp.Or(destination.Get("name").Text(), addressOf(destination.Get("server").Text()))
	if name != "" && name != "in-cluster" && !strings.HasPrefix(name, inCluster) {
		d.Cluster = name
	}
	d.Namespace = d.take(destination.Get("namespace")).Text()
	var options []string
	for option := range policy.Get("syncOptions").Items() {
		options = append(options, option.Text())
	}
	d.Method = kube.ClientSide.With(options)
	d.Prunes = policy.Get("automated", "prune").Is("true")
	return d
}

func (r *Reader) readArgoSource(d *Deployment, written document.Node) {
	url := written.Get("repoURL").Text()
	d.Source = argoSource(url, written.Get("targetRevision").Text())
	if chart := written.Get("chart"); !chart.IsNull() || strings.HasPrefix(url, "oci://") {
		d.Source.Path = chart.Text()
		d.skip(unchecked.RemoteChart, "it comes from "+cmp.Or(d.Source.Name, "a URL that is not known"))
		d.keepProblemsOf(r.argoRelease(d, layered{written}, ""))
		return
	}
	at := cmp.Or(written.Get("path"), written.FirstKey())
	top := r.findFolder(d, written.Get("path").Text(), at)
	if top == "" {
		d.keepProblemsOf(r.argoRelease(d, layered{written}, ""))
		return
	}
	source := append(layered{written}, r.sourceOverrides(d)...)
	switch r.toolOf(d, source, top) {
	case "plugin":
		d.skip(unchecked.Plugin, "a plugin of Argo CD's builds it")
	case "helm":
		if release := r.argoRelease(d, source, top); d.hasChart(at) {
			r.deployChart(d, release)
		}
	case "kustomize":
		r.argoBuild(d, source, top, at)
	case "directory":
		r.listAsArgo(d, source)
	}
}

// sourceOverrides reads the files with which Argo CD's image updater, among others, changes a source.
func (r *Reader) sourceOverrides(d *Deployment) (overrides []document.Node) {
	for _, name := range []string{"", "-" + d.Owner.Name, "-" + d.Owner.Namespace + "_" + d.Owner.Name} {
		if file := filepath.Join(d.Folder, ".argocd-source"+name+".yaml"); r.tree.Has(d.Folder, filepath.Base(file)) {
			d.Reads = append(d.Reads, file)
			reading := render.Reading{Typing: document.Kubernetes, IsPrivate: r.tree.IsPrivate(file)}
			overrides = append(overrides, render.Parse(file, r.tree.Read(file), reading).First())
		}
	}
	return overrides
}

// toolOf returns the tool that a source names, or else the one for what its folder holds. It is "" after an error.
func (r *Reader) toolOf(d *Deployment, source layered, top string) string {
	var named []string
	for _, tool := range []string{"kustomize", "helm", "directory", "plugin"} {
		if settings := source.get(tool); !isZero(settings) || tool == "plugin" && !settings.IsNull() {
			named = append(named, tool)
		}
	}
	switch {
	case len(named) > 1:
		d.fail(source.get(named[1]).Key(), problem.BuildError,
			"Argo CD refuses a source with both "+problem.Quote(named[0])+" and "+problem.Quote(named[1]), "delete one")
		return ""
	case len(named) == 1:
		return named[0]
	case r.artifactOf(d, top).hasKustomization(d.Folder):
		return "kustomize"
	case helm.IsChart(d.Folder):
		return "helm"
	}
	return "directory"
}

// isZero reports whether settings have nothing but empty values, which Argo CD takes for none.
func isZero(n document.Node) bool {
	for _, value := range n.Pairs() {
		if !isZero(value) {
			return false
		}
	}
	return n.Kind() == document.Mapping || n.Len() == 0 && (n.Is("") || n.Kind() == document.Bool && n.Is("false"))
}

// listAsArgo finds the files of a plain folder that Argo CD applies together.
func (r *Reader) listAsArgo(d *Deployment, source layered) {
	d.title = r.tree.Shown(d.Folder) + ", as " + d.title + " deploys it"
	include := argoGlob(cmp.Or(d.take(source.get("directory", "include")).Text(), "*"))
	exclude := argoGlob(d.take(source.get("directory", "exclude")).Text())
	d.Files = []string{}
	for _, file := range r.tree.List(d.Folder, source.get("directory", "recurse").Is("true")) {
		relative := strings.Join(partsBelow(d.Folder, file), "/")
		if _, err := r.gate(d).Follow(file); err != nil || !include(relative) || exclude(relative) || !repo.IsFile(file) {
			continue
		}
		switch filepath.Ext(file) {
		case ".jsonnet":
			d.Unchecked = append(d.Unchecked, unchecked.One(unchecked.Jsonnet, r.tree.Shown(file), ""))
		case ".yaml", ".yml", ".json":
			if !bytes.Contains(r.tree.Read(file), []byte("+argocd:skip-file-rendering")) {
				d.Files = append(d.Files, file)
			}
		}
	}
}

var globToPattern = strings.NewReplacer(`\*`, ".*", `\?`, ".", `\{`, "(", `\}`, ")", ",", "|", `\[`, "[", `\]`, "]")

// argoGlob reads a pattern in which "*" also matches "/", and "{a,b}" either.
func argoGlob(glob string) func(path string) bool {
	expression, err := regexp.Compile("^(" + globToPattern.Replace(regexp.QuoteMeta(glob)) + ")$")
	return func(path string) bool { return err == nil && expression.MatchString(path) }
}

// withBuildEnvironment fills in the variables of Argo CD's that are known here.
func (d *Deployment) withBuildEnvironment(text string) string {
	known := map[string]string{"ARGOCD_APP_NAME": d.Owner.Name, "ARGOCD_APP_NAMESPACE": d.Namespace}
	return argoVariable().ReplaceAllStringFunc(text, func(variable string) string {
		return cmp.Or(known[strings.Trim(variable, "${}")], variable)
	})
}

var argoVariable = pattern.Lazy(`\$\{ARGOCD_\w+\}|\$ARGOCD_\w+`)
