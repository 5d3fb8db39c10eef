package kustomize

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/placeholder"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/repo"
)

// deployer is a Flux Kustomization, or one source of an Argo CD Application.
type deployer struct {
	*kube.Object
	isFlux bool
	spec   document.Node // Flux's spec, or Argo CD's source
	path   document.Node // or, if it has none, what stands for the top of the repository
	source string        // Flux's "Kind/name", or Argo CD's URL
}

const (
	fluxGroup   = "kustomize.toolkit.fluxcd.io"
	helmGroup   = "helm.toolkit.fluxcd.io"
	sourceGroup = "source.toolkit.fluxcd.io"
	argoGroup   = "argoproj.io"
)

var gitOpsKinds = []string{"Kustomization", "HelmRelease", "GitRepository", "Application", "ApplicationSet"}

func isNotGitOps(o *kube.Object) bool {
	return !slices.Contains(gitOpsKinds, o.Kind) ||
		!slices.Contains([]string{fluxGroup, helmGroup, sourceGroup, argoGroup}, o.Group)
}

func deployersIn(o *kube.Object) (deployers []*deployer) {
	spec := o.Root.Get("spec")
	if from := spec.Get("sourceRef"); o.Is(fluxGroup, "Kustomization") && from.Kind() == document.Mapping {
		name := from.Get("kind").Text() + "/" + from.Get("name").Text()
		return []*deployer{{o, true, spec, cmp.Or(spec.Get("path"), from.Key()), name}}
	}
	if o.Is(argoGroup, "ApplicationSet") {
		spec = spec.Get("template", "spec")
	}
	for _, from := range slices.Concat(valuesAt(spec, "source"), valuesAt(spec, "sources")) {
		if o.Group == argoGroup && from.Get("path").Kind() == document.String && from.Get("chart").IsNull() {
			deployers = append(deployers, &deployer{o, false, from, from.Get("path"), from.Get("repoURL").Text()})
		}
	}
	return deployers
}

// folderOf returns the top of a deployer's source, and the folder that it deploys. They are "" if that is not known.
func (b *builder) folderOf(d *deployer) (top, folder string) {
	path := filepath.Join("/", d.spec.Get("path").Text())
	isArtifact := d.isFlux && !strings.HasPrefix(d.source, "GitRepository/") // it may be made of any folder
	if strings.Contains(path, "{{") || placeholder.HasVariable([]byte(path)) || placeholder.IsMarked(path) ||
		isArtifact && path == string(filepath.Separator) {
		return "", ""
	}
	top = b.tree.Top(b.fileOf(d.path), path, isArtifact)
	return top, filepath.Join(top, path)
}

var mainRevisions = []string{"", "HEAD", "main", "master"}

// findLocalSources decides which sources are this repository: Flux's own, one with
// the URL of a remote and its main branch, and one of whose paths at least half are here.
func (b *builder) findLocalSources(deployers []*deployer) {
	isRemote := func(file string, url document.Node, revisions ...document.Node) bool {
		isOther := func(n document.Node) bool { return !slices.Contains(mainRevisions, n.Text()) }
		return !slices.ContainsFunc(revisions, isOther) && b.tree.HasRemote(file, url.Text())
	}
	balance := map[string]int{}
	for _, d := range deployers {
		switch top, folder := b.folderOf(d); {
		case folder == top:
		case repo.IsFolder(folder):
			balance[d.source]++
			// Flux's own source may be an artifact. Retired deployers must not outvote its live ones.
			b.isLocal[d.source] = b.isLocal[d.source] || d.isFlux && strings.HasSuffix(d.source, "/flux-system")
		default:
			balance[d.source]--
		}
		if !d.isFlux && isRemote(b.fileOf(d.path), d.spec.Get("repoURL"), d.spec.Get("targetRevision")) {
			b.isLocal[d.source] = true
		}
	}
	for source, sum := range balance {
		b.isLocal[source] = b.isLocal[source] || sum >= 0
	}
	for _, o := range b.writtenObjects() {
		url, ref := o.Root.Get("spec", "url"), o.Root.Get("spec", "ref")
		if o.Kind == "GitRepository" && isRemote(o.Document().File, url, ref.Get("branch"), ref.Get("tag")) {
			b.isLocal["GitRepository/"+o.Name] = true
		}
	}
	b.isLocal["GitRepository/flux-system"] = true
}

type namedValue struct {
	name  string
	value document.Node
}

// settings returns what the deployer adds to the kustomization, under kustomize's names.
func (d *deployer) settings() (all []namedValue) {
	from := d.spec.Get("kustomize")
	keys := []string{
		"namespace", "namePrefix", "nameSuffix", "patches", "components", "commonLabels", "commonAnnotations",
	}
	if d.isFlux {
		from = d.spec
		keys = []string{"targetNamespace", "namePrefix", "nameSuffix", "patches", "components", "images"}
	}
	for _, key := range keys {
		if value := from.Get(key); !value.IsNull() {
			all = append(all, namedValue{strings.Replace(key, "targetN", "n", 1), value})
		}
	}
	return all
}

// rootOf returns what a deployer builds, or nil if kustomize has no part in it or it is not in this repository.
func (b *builder) rootOf(d *deployer, parent *Build) *root {
	top, folder := b.folderOf(d)
	if !b.isLocal[d.source] || folder == "" {
		return nil
	}
	if !repo.IsFolder(folder) {
		b.noteMissingPath(d, folder, parent != nil)
		return nil
	}
	folder, _ = filepath.EvalSymlinks(folder)
	l := &layer{folder: folder}
	switch own := b.layerIn(folder); {
	case !d.isFlux && (!d.spec.Get("plugin").IsNull() || !d.spec.Get("helm").IsNull()):
		return nil
	case own != nil && d.spec.Get("directory").Len() == 0:
		*l = *own
		l.entries = slices.Clone(own.entries)
	case d.isFlux:
		l.entries = b.listAsFlux(d, top, folder)
	default:
		b.listAsArgo(d.spec.Get("directory"), folder)
		return nil
	}
	for _, setting := range d.settings() {
		for _, e := range b.entriesOf(setting.name, setting.value, folder, false) {
			if e.fault == nil || e.fault.Rule != MissingFile {
				l.entries = append(l.entries, e)
			} else if !d.spec.Get("ignoreMissingComponents").Is("true") {
				e.fault.Rule = MissingPath
				e.fault.Severity = problem.Warning
				l.entries = append(l.entries, e)
			}
		}
	}
	l.sort()
	r := &root{layer: l, deployer: d, parent: parent}
	r.name = b.tree.Shown(folder) + ", as the " + d.Kind + " " + d.Name + " deploys it"
	if d.isFlux {
		r.variables = variablesOf(d, parent)
	}
	return r
}

// noteMissingPath waits with a deployer as it is written, since a build may yet patch its path.
func (b *builder) noteMissingPath(d *deployer, folder string, isBuilt bool) {
	p := b.fault(d.path, MissingPath, "this repository has no folder "+problem.Quote(d.path.Text()),
		cmp.Or(suggestFile(folder), "correct the path, which starts at the top of the repository"))
	switch {
	case b.tree.IsMadeLater(folder):
	case isBuilt:
		b.warnInInput(p)
	default:
		b.missingPaths = append(b.missingPaths, p)
	}
}

// fluxIgnores are the YAML files that Flux leaves out of a source by default.
var fluxIgnores = strings.Fields(`.github/ .circleci/ .travis.yml .gitlab-ci.yml appveyor.yml .drone.yml cloudbuild.yaml
	codeship-services.yml codeship-steps.yml .goreleaser.yml .sops.yaml .flux.yaml`)

// listAsFlux makes the resources of a folder that has no kustomization: each
// YAML file in and below it or, where a subfolder has a kustomization, that.
func (b *builder) listAsFlux(d *deployer, top, folder string) (entries []*entry) {
	ignored := b.ignoresOf(d, top)
	listed := map[*layer]bool{}
	for _, file := range b.tree.List(folder, true) {
		e := &entry{field: fieldNamed("resources"), node: d.path, isItem: true}
		for above := filepath.Dir(file); above != folder; above = filepath.Dir(above) {
			e.child = cmp.Or(b.layerIn(above), e.child)
		}
		switch {
		case b.tree.Matches(ignored, file) || b.tree.IsSourceIgnored(top, file):
		case e.child != nil && !listed[e.child]:
			listed[e.child] = true
			entries = append(entries, e)
		case e.child == nil && slices.Contains([]string{".yaml", ".yml"}, filepath.Ext(file)) && isFile(file):
			e.files = []string{file}
			entries = append(entries, e)
		}
	}
	return entries
}

// ignoresOf returns Flux's own patterns, and those of the deployer's GitRepository.
func (b *builder) ignoresOf(d *deployer, top string) (ignored repo.Globs) {
	patterns := slices.Clone(fluxIgnores)
	for _, o := range b.writtenObjects() {
		if o.Kind+"/"+o.Name == d.source {
			patterns = append(patterns, strings.Split(o.Root.Get("spec", "ignore").Text(), "\n")...)
			break
		}
	}
	for _, pattern := range patterns {
		_ = ignored.Add(top, pattern) // Flux passes over a faulty pattern too
	}
	return ignored
}

// listAsArgo notes the files of a plain folder that Argo CD applies together.
func (b *builder) listAsArgo(directory document.Node, folder string) {
	if isFile(filepath.Join(folder, "Chart.yaml")) && directory.Len() == 0 {
		return
	}
	include := argoGlob(cmp.Or(directory.Get("include").Text(), "*"))
	exclude := argoGlob(directory.Get("exclude").Text())
	for _, file := range b.tree.List(folder, directory.Get("recurse").Is("true")) {
		relative := filepath.ToSlash(strings.TrimPrefix(file, folder+string(filepath.Separator)))
		if include(relative) && !exclude(relative) {
			b.Directories[file] = folder
		}
	}
}

var globToPattern = strings.NewReplacer(`\*`, ".*", `\?`, ".", `\{`, "(", `\}`, ")", ",", "|", `\[`, "[", `\]`, "]")

// argoGlob reads a pattern in which "*" also matches "/", and "{a,b}" either.
func argoGlob(glob string) func(path string) bool {
	pattern, err := regexp.Compile("^(" + globToPattern.Replace(regexp.QuoteMeta(glob)) + ")$")
	return func(path string) bool { return err == nil && pattern.MatchString(path) }
}
