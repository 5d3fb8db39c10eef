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
)

// This file finds the manifests and folders that a kustomization seems to have forgotten.

func (p *planner) findUnlisted(files []string) {
	isDeployed := map[string]bool{}
	for _, r := range p.Results {
		for file := range r.Uses {
			isDeployed[file] = isDeployed[file] || r.Owner != nil
		}
	}
	for _, file := range files {
		folder := filepath.Dir(file)
		if !repo.IsKustomization(file) || !p.inputFolders[folder] ||
			p.tree.IsTestData(file) || p.tree.IsSample(file) || p.tree.IsPutAside(file) {
			continue
		}
		if k := p.builder.Read(folder); k != nil && k.File == file {
			p.findUnlistedFiles(k)
			p.findUnlistedFolders(k, isDeployed)
		}
	}
}

// findUnlistedFiles passes over a file that another in the folder mentions, as a generator or a script would.
func (p *planner) findUnlistedFiles(k *kustomize.Kustomization) {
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
		if o := p.firstManifestIn(file); o != nil && !slices.ContainsFunc(files, mentions) &&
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
	if !o.IsKubernetes() || !o.IsNamed() || o.IsForAnotherTool() || slices.Contains(byHandKinds, o.Kind) {
		return nil
	}
	return o
}

var (
	asideWords = strings.Fields(`example examples sample template tmpl test tests debug manual patch restore bootstrap
		old disabled`)
	byHandKinds = strings.Fields("Application ApplicationSet Job Pod Secret Template Workflow PipelineRun")
)

// findUnlistedFolders takes a kustomization that lists nearly all of its subfolders, or one file in each.
func (p *planner) findUnlistedFolders(k *kustomize.Kustomization, isDeployed map[string]bool) {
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
			if p.tree.IsFile(path) && !isDeployed[path] && !p.tree.IsSample(path) && !p.tree.IsPutAside(path) &&
				!strings.Contains(entry.Name(), "secret") {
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
