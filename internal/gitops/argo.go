package gitops

import (
	"bytes"
	"cmp"
	"path"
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
// A hydrator builds its dry source, and Argo CD applies the result.
func argoSources(spec document.Node) []document.Node {
	if dry := spec.Get("sourceHydrator", "drySource"); dry.Kind() == document.Mapping {
		return []document.Node{dry}
	}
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
		remote := argoRemote(written)
		d.awaitChart(remote, d.Source.Name, func(pulled *helm.Chart) {
			release := r.argoRelease(d, layered{written}, "", pulled)
			release.ChartAt = cmp.Or(remote.VersionAt, remote.At)
			release.SkipsTests = true // Argo CD never runs them
			r.deployChart(d, release)
		})
		d.keepProblemsOf(r.argoRelease(d, layered{written}, "", nil))
		return
	}
	at := cmp.Or(written.Get("path"), written.FirstKey())
	folder := written.Get("path").Text()
	if !isUnknownPath(folder) && (path.IsAbs(folder) || strings.HasPrefix(path.Clean(folder)+"/", "../")) {
		d.fail(at, problem.OutsideFile, "Argo CD refuses a path that is absolute, or that leads outside the repository",
			`write it from the top of the repository, with no "/" before it`)
		return
	}
	top := r.findFolder(d, folder, at)
	if top == "" {
		d.keepProblemsOf(r.argoRelease(d, layered{written}, "", nil))
		return
	}
	source := append(layered{written}, r.sourceOverrides(d)...)
	switch r.toolOf(d, source, top) {
	case "plugin":
		d.skip(unchecked.Plugin, "a plugin of Argo CD's builds it")
	case "helm":
		if release := r.argoRelease(d, source, top, nil); r.hasChart(d, at) {
			release.Chart = r.Chart(d.Folder)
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
	case r.tree.IsChart(d.Folder):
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
	files := r.tree.List(d.Folder, false)
	if source.get("directory", "recurse").Is("true") {
		files = r.tree.ListAll(d.Folder)
	}
	for _, file := range files {
		relative := strings.Join(partsBelow(d.Folder, file), "/")
		if _, err := r.gate(d).Follow(file); err != nil || !include(relative) || exclude(relative) ||
			!r.tree.IsFile(file) {
			continue
		}
		switch filepath.Ext(file) {
		case ".jsonnet":
			d.Unchecked = append(d.Unchecked, unchecked.One(unchecked.Jsonnet, r.tree.Shown(file), ""))
		case ".yaml", ".yml", ".json":
			r.addArgoFile(d, file, cmp.Or(source.get("directory").Key(), source.get("path")))
		}
	}
}

// addArgoFile adds a file unless Argo CD passes over it. Argo CD takes a kustomization or a template there for objects.
func (r *Reader) addArgoFile(d *Deployment, file string, at document.Node) {
	has := func(text string) bool { return bytes.Contains(r.tree.Read(file), []byte(text)) }
	const hint = `leave it out with "exclude", or deploy its folder with an Application of its own`
	shown := problem.Quote(r.tree.Shown(file))
	switch {
	case has("+argocd:skip-file-rendering"):
	case r.tree.ChartOf(file) != "" && has("{{") && has("apiVersion:") && has("kind:") && has("metadata:"):
		d.fail(at, problem.BuildError, "Argo CD reads the chart's template "+shown+" as plain YAML", hint)
	case r.tree.ChartOf(file) != "" && (has("{{") || !has("metadata:")):
	case repo.IsKustomization(file) && has("kustomize.config.k8s.io/") &&
		has("kind:"):
		d.fail(at, problem.BuildError, "Argo CD sends the kustomization "+shown+" to the cluster, which refuses it",
			hint)
	default:
		d.Files = append(d.Files, file)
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

// WaitsForApplications reports whether the repository gives Argo CD a health check for Applications.
// Without one, a sync wave does not wait for the Applications of an earlier wave.
func (r *Reader) WaitsForApplications() bool {
	return len(r.writtenWith("argoproj.io_Application"))+len(r.writtenWith("argoproj.io/Application")) > 0
}
