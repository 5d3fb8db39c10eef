package plan

import (
	"bytes"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"yamlsplit/internal/kube"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/render"
	"yamlsplit/internal/render/kustomize"
	"yamlsplit/internal/repo"
	"yamlsplit/internal/schema/lifecycle"
)

// This file finds the manifests and folders that a kustomization seems to have forgotten.

func (p *planner) findUnlisted(files []string) {
	isForFlux := map[string]bool{}
	readers := map[string][]*Result{}
	for _, r := range p.Results {
		for file := range r.Uses {
			readers[file] = append(readers[file], r)
			isForFlux[file] = isForFlux[file] || r.Tool == kube.Flux
		}
	}
	for _, file := range files {
		folder := filepath.Dir(file)
		if !repo.IsKustomization(file) || !p.inputFolders[folder] ||
			p.tree.IsTestData(file) || p.tree.IsSample(file) || p.tree.IsPutAside(file) {
			continue
		}
		k := p.builder.Read(folder)
		if k == nil || k.File != file {
			continue
		}
		for _, folder := range p.foldersListedBy(k) {
			p.findUnlistedFiles(k, folder, readers[file])
		}
		if isForFlux[file] { // Argo CD's Applications are often in another repository, and may name any folder
			p.findUnlistedFolders(k, readers)
		}
	}
}

func countDeployed(results []*Result) (count int) {
	for _, r := range results {
		if r.Owner != nil {
			count++
		}
	}
	return count
}

// foldersListedBy returns the kustomization's own folder, and the plain folders below it whose files it lists.
func (p *planner) foldersListedBy(k *kustomize.Kustomization) []string {
	own := filepath.Dir(k.File)
	folders := map[string]bool{own: true}
	for entry := range k.Root.Get("resources").Items() {
		file := filepath.Join(own, entry.Text())
		if filepath.IsLocal(entry.Text()) && p.tree.IsFile(file) && !p.tree.IsBesideKustomization(file) {
			folders[filepath.Dir(file)] = true
		}
	}
	return slices.Sorted(maps.Keys(folders))
}

// findUnlistedFiles passes over a file that another in the folder mentions, as a generator or a script would.
// Readers are the builds that use the kustomization.
func (p *planner) findUnlistedFiles(k *kustomize.Kustomization, folder string, readers []*Result) {
	const mostJudged = 3 // more are a folder's other purpose
	files := p.tree.List(folder, false)
	unlisted := slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		return p.reached[file] || filepath.Ext(file) != ".yaml" && filepath.Ext(file) != ".yml" ||
			p.IsCommentedOut(file)
	})
	isListed := func(file string) bool { return p.reached[file] && file != k.File }
	listed := slices.DeleteFunc(slices.Clone(files), not(isListed))
	if len(unlisted) == 0 || len(unlisted) > mostJudged || len(listed) == 0 {
		return
	}
	isOnlyOnce := countDeployed(readers) == 1
	message := "the kustomization beside this file does not list it"
	if folder != filepath.Dir(k.File) {
		message = p.tree.Shown(k.File) + " lists the files beside this one, and not this"
	}
	for _, file := range unlisted {
		o := p.firstManifestIn(file)
		if o == nil || k.IsUsed && purposes[o.Kind] == "route" && !isOnlyOnce { // each overlay may have its own
			continue
		}
		mentions := func(other string) bool {
			return other != file && !p.tree.IsPrivate(other) && hasName(p.tree.Read(other), filepath.Base(file))
		}
		mayReplace := func(other string) bool { return p.hasPurpose(other, purposes[o.Kind]) }
		if !slices.ContainsFunc(files, mentions) && !mentions(k.File) && !slices.ContainsFunc(listed, mayReplace) &&
			!p.mayBePatch(file, o, readers) {
			p.warnUnlisted(o.Root.FirstKey().Problem(message, ""))
		}
	}
}

// mayBePatch reports whether some builds have an object like a file's, or may have. A script may add the patch.
func (p *planner) mayBePatch(file string, o *kube.Object, builds []*Result) bool {
	isLike := func(other *kube.Object) bool { return strings.Contains(other.Name, o.Name) }
	hasIt := func(output *render.Output) bool { return slices.ContainsFunc(output.Objects(o.Kind), isLike) }
	return slices.ContainsFunc(builds, func(r *Result) bool {
		isPartial := len(r.Unchecked) > 0 || len(r.Outputs) == 0
		return isPartial && p.tree.MayBePatch(file, p.IsRead, false) || slices.ContainsFunc(r.Outputs, hasIt)
	})
}

// firstManifestIn returns nil for a file that people apply by hand, to begin with or now and then.
func (p *planner) firstManifestIn(file string) *kube.Object {
	words := strings.FieldsFunc(strings.ToLower(filepath.Base(file)), func(r rune) bool { return r < 'a' || r > 'z' })
	isAside := func(word string) bool { return slices.Contains(asideWords, word) }
	if slices.ContainsFunc(words, isAside) || p.tree.IsPrivate(file) {
		return nil
	}
	objects := render.Parse(file, p.tree.Read(file), render.Reading{}).Objects
	if len(objects) == 0 {
		return nil
	}
	o := objects[0]
	api, _ := lifecycle.Find(o.APIVersion, o.Kind)
	if !o.IsKubernetes() || api.IsRemovedIn(lifecycle.Newest) || !o.IsNamed() || o.IsForAnotherTool() ||
		purposes[o.Kind] == "" ||
		o.Root.Get("spec", "type").Is("ExternalName") {
		return nil
	}
	return o
}

func (p *planner) hasPurpose(file, purpose string) bool {
	objects := render.Parse(file, p.tree.Read(file), render.Reading{}).Objects
	return slices.ContainsFunc(objects, func(o *kube.Object) bool { return purposes[o.Kind] == purpose })
}

// purposes has the kinds without which an application does not run, or is not reached. One often replaces another of
// its purpose. People leave other kinds out on purpose, and missing-object reports those that something needs.
var purposes = map[string]string{
	"Deployment": "run", "StatefulSet": "run", "DaemonSet": "run", "HelmRelease": "run",
	"Service": "serve",
	"Cluster": "store",
	"Ingress": "route", "HTTPRoute": "route", "IngressRoute": "route", "Route": "route", "VirtualService": "route",
}

var asideWords = strings.Fields(`example examples sample template tmpl test tests debug manual patch restore bootstrap
		old disabled`)

// findUnlistedFolders takes a kustomization that lists nearly all of its subfolders, or one file in each.
func (p *planner) findUnlistedFolders(k *kustomize.Kustomization, readers map[string][]*Result) {
	const listedForEachOther = 3
	folder := filepath.Dir(k.File)
	listed := map[string]int{} // by the path within a subfolder
	isListed := map[string]bool{}
	for entry := range k.Root.Get("resources").Items() {
		first, rest, _ := strings.Cut(filepath.ToSlash(filepath.Clean(entry.Text())), "/")
		if first != ".." && p.tree.IsFolder(filepath.Join(folder, first)) {
			isListed[first] = true
			listed[rest]++
		}
	}
	entries, _ := p.tree.ReadDir(folder)
	for rest, count := range listed {
		if count < listedForEachOther {
			continue
		}
		var unlisted []string
		for _, entry := range entries {
			path := filepath.Join(folder, entry.Name(), rest)
			if !entry.IsDir() || isListed[entry.Name()] || hasName(p.tree.Read(k.File), entry.Name()) {
				continue
			}
			if inner := p.builder.Read(path); rest == "" && inner != nil && !inner.IsUsed && !inner.IsComponent {
				path = inner.File
			} else if p.reached[path] {
				continue
			}
			if p.tree.IsFile(path) && countDeployed(readers[path]) == 0 && !p.tree.IsSample(path) &&
				!p.tree.IsPutAside(path) && !strings.Contains(entry.Name(), "secret") && !p.IsCommentedOut(path) &&
				!p.IsCommentedOut(filepath.Join(folder, entry.Name())) {
				unlisted = append(unlisted, path)
			}
		}
		for _, path := range unlisted {
			if len(unlisted)*listedForEachOther <= count {
				p.warnUnlisted(problem.New(problem.Place{File: path, Line: 1, Column: 1},
					p.tree.Shown(k.File)+" lists the folders beside this one, and not this", ""))
			}
		}
	}
}

// hasName reports whether a text has a name that is no part of a longer one.
func hasName(text []byte, name string) bool {
	isOutside := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_.", r)
	}
	for word := range bytes.FieldsFuncSeq(text, isOutside) {
		if string(bytes.TrimRight(word, ".")) == name {
			return true
		}
	}
	return strings.ContainsFunc(name, isOutside) && bytes.Contains(text, []byte(name))
}

func (p *planner) warnUnlisted(found *problem.Problem) {
	found.Hint = `list it under "resources", or in a comment there if it is off on purpose`
	p.Problems = append(p.Problems, found.Under(problem.UnlistedFile, 0).AsWarning())
}
