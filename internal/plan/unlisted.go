package plan

import (
	"bytes"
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
	deployments := map[string]int{}
	for _, r := range p.Results {
		for file := range r.Uses {
			if r.Owner != nil {
				deployments[file]++
			}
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
		p.findUnlistedFiles(k, deployments[file] == 1)
		if isForFlux[file] { // Argo CD's Applications are often in another repository, and may name any folder
			p.findUnlistedFolders(k, deployments)
		}
	}
}

// findUnlistedFiles passes over a file that another in the folder mentions, as a generator or a script would.
// IsOnlyOnce is set if one deployer uses the kustomization.
func (p *planner) findUnlistedFiles(k *kustomize.Kustomization, isOnlyOnce bool) {
	const mostJudged = 3 // more are a folder's other purpose
	files := p.tree.List(filepath.Dir(k.File), false)
	unlisted := slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		return p.reached[file] || filepath.Ext(file) != ".yaml" && filepath.Ext(file) != ".yml" ||
			p.IsCommentedOut(file)
	})
	if len(unlisted) > mostJudged || len(unlisted) >= len(files)-1 {
		return
	}
	for _, file := range unlisted {
		mentions := func(other string) bool {
			return other != file && !p.tree.IsPrivate(other) &&
				hasName(p.tree.Read(other), filepath.Base(file))
		}
		o := p.firstManifestIn(file)
		mayReplace := func(other string) bool { return p.reached[other] && p.hasPurpose(other, purposes[o.Kind]) }
		if o == nil || k.IsUsed && purposes[o.Kind] == "route" && !isOnlyOnce { // each overlay may have its own
			continue
		}
		if !slices.ContainsFunc(files, mentions) && !slices.ContainsFunc(files, mayReplace) &&
			!p.tree.MayBePatch(file, p.IsRead, false) {
			p.warnUnlisted(o.Root.FirstKey().Problem("the kustomization beside this file does not list it", ""))
		}
	}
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
	"Ingress": "route", "HTTPRoute": "route", "IngressRoute": "route", "Route": "route", "VirtualService": "route",
}

var asideWords = strings.Fields(`example examples sample template tmpl test tests debug manual patch restore bootstrap
		old disabled`)

// findUnlistedFolders takes a kustomization that lists nearly all of its subfolders, or one file in each.
func (p *planner) findUnlistedFolders(k *kustomize.Kustomization, deployments map[string]int) {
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
			if p.tree.IsFile(path) && deployments[path] == 0 && !p.tree.IsSample(path) && !p.tree.IsPutAside(path) &&
				!strings.Contains(entry.Name(), "secret") && !p.IsCommentedOut(path) &&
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
