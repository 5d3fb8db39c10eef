package gitops

import (
	"bytes"
	"slices"
	"strings"
	"sync"

	"yamlsplit/internal/document"
	"yamlsplit/internal/pattern"
	"yamlsplit/internal/render"
	"yamlsplit/internal/render/helm"
	"yamlsplit/internal/repo"
	"yamlsplit/internal/schema/lifecycle"
)

// Reader reads the deployers of one tree. It belongs to one goroutine.
type Reader struct {
	// Written has the objects of Flux and Argo CD as the tree's files have them.
	Written []*Object

	tree    *repo.Tree
	outputs *render.Outputs
	files   []string

	made           []madeOutput
	kinds          map[string]*kindIndex
	sources        map[string][]*Object // the written ones, by kind and name
	generators     []*Object            // the written ArtifactGenerators
	survey         survey
	charts         map[string]*helm.Chart
	artifacts      map[artifactKey]*artifact
	listings       map[string][]string        // the files of each repository, by its top
	mentions       map[string][]document.Node // see writtenWith
	clusterSecrets []*Object                  // those in files, once they are needed
	apis           []string                   // see ServedAPIs
	setFiles       map[string][]string        // see filesBelow

	liftsLoadRestriction func() bool
}

// NewReader looks for the objects of Flux and Argo CD in some files.
func NewReader(tree *repo.Tree, outputs *render.Outputs, files []string) *Reader {
	r := &Reader{
		tree: tree, outputs: outputs, files: files,
		kinds: map[string]*kindIndex{}, sources: map[string][]*Object{}, charts: map[string]*helm.Chart{},
		artifacts: map[artifactKey]*artifact{}, listings: map[string][]string{}, mentions: map[string][]document.Node{},
		setFiles: map[string][]string{},
	}
	r.liftsLoadRestriction = sync.OnceValue(r.findLiftedRestriction)
	for _, o := range r.parseFilesWith(append(Clues, extensionsGroup)...) {
		if o.Is(extensionsGroup, "ArtifactGenerator") {
			r.generators = append(r.generators, o)
		}
		if o.IsDeployer() || o.Group == sourceGroup {
			r.Written = append(r.Written, o)
			r.sources[o.Kind+"/"+o.Name] = append(r.sources[o.Kind+"/"+o.Name], o)
		}
	}
	r.Written = append(r.Written, r.instancesInValues()...)
	r.surveySources()
	return r
}

func (r *Reader) parseFilesWith(clues ...string) (objects []*Object) {
	for _, file := range r.files {
		text := r.tree.Read(file)
		if slices.ContainsFunc(clues, func(clue string) bool { return bytes.Contains(text, []byte(clue)) }) {
			for _, o := range render.Parse(file, text, render.Reading{IsPrivate: r.tree.IsPrivate(file)}).Objects {
				objects = append(objects, &Object{Object: o})
			}
		}
	}
	return objects
}

// writtenWith returns the strings in the tree's files that hold a text. A comment is none.
func (r *Reader) writtenWith(text string) []document.Node {
	found, known := r.mentions[text]
	if !known {
		for _, o := range r.parseFilesWith(text) {
			for n := range o.Root.Scalars() {
				if bytes.Contains(n.Bytes(), []byte(text)) && !o.IsCRD() {
					found = append(found, n)
				}
			}
		}
		r.mentions[text] = found
	}
	return found
}

// Deployments returns what an object deploys.
func (r *Reader) Deployments(o *Object) []*Deployment {
	switch {
	case o.IsRelease():
		return r.readRelease(o)
	case o.IsSet():
		return r.readSet(o)
	case o.Is(argoGroup, "Application"):
		return r.readApplication(o)
	case o.Is(fluxGroup, "Kustomization"):
		return r.readKustomization(o)
	case o.isInstance():
		return r.readInstance(o)
	case o.isResourceSet():
		return readResourceSet(o)
	}
	return nil
}

// Lacks returns the names of the objects that a deployer takes values from, and that no deployment has made yet.
func (r *Reader) Lacks(o *Object) (names []string) {
	spec := o.spec()
	for _, references := range []document.Node{spec.Get("postBuild", "substituteFrom"), spec.Get("valuesFrom")} {
		for reference := range references.Items() {
			if name := reference.Get("name").Text(); name != "" && r.referent(o, reference) == nil {
				names = append(names, name)
			}
		}
	}
	return names
}

// Chart returns the chart in a folder.
func (r *Reader) Chart(folder string) *helm.Chart {
	if r.charts[folder] == nil {
		r.charts[folder] = helm.Open(r.tree, folder)
	}
	return r.charts[folder]
}

// ServedAPIs returns what the repository adds to a cluster's APIs, which a chart may ask for: the kinds of its CRDs,
// and those of its custom resources, whose CRDs often come from elsewhere.
func (r *Reader) ServedAPIs() []string {
	if r.apis != nil {
		return r.apis
	}
	r.apis = []string{}
	for _, o := range r.parseFilesWith("apiVersion") {
		if strings.Contains(o.Group, ".") && !lifecycle.IsBuiltIn(o.Group) {
			r.apis = append(r.apis, o.APIVersion, o.APIVersion+"/"+o.Kind)
		}
		spec := o.spec()
		for version := range spec.Get("versions").Items() {
			api := spec.Get("group").Text() + "/" + version.Get("name").Text()
			if o.IsCRD() && !version.Get("served").Is("false") {
				r.apis = append(r.apis, api, api+"/"+spec.Get("names", "kind").Text())
			}
		}
	}
	slices.Sort(r.apis)
	r.apis = slices.DeleteFunc(slices.Compact(r.apis), func(api string) bool { return !apiName().MatchString(api) })
	return r.apis
}

var apiName = pattern.Lazy(`^[\w.-]+/\w+(/\w+)?$`)

// listing returns all the files that git may have in a repository.
func (r *Reader) listing(top string) []string {
	if r.listings[top] == nil {
		r.listings[top] = r.tree.ListAll(top)
	}
	return r.listings[top]
}
