package kustomize

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"yamlsplit/internal/document"
	"yamlsplit/internal/repo"
)

// root is a layer that is built for its own sake.
type root struct {
	*layer
	name      string
	deployer  *deployer  // nil if nothing here deploys it
	variables *variables // nil unless Flux deploys it
	parent    *Build     // the one that made its deployer, if any
}

// mostBuilds bounds the work of deployers that deploy each other.
const mostBuilds = 20_000

func (r *root) isFlux() bool { return r.deployer != nil && r.deployer.isFlux }

// buildRoots builds what nothing else builds, and then what those builds deploy. A deployer is taken from a
// build where it can be, since that may give it a namespace, patches or variables.
func (b *builder) buildRoots(files []string) {
	var layers []*layer
	for _, file := range files {
		if slices.Contains(repo.KustomizationNames, filepath.Base(file)) {
			if l := b.layerIn(filepath.Dir(file)); l != nil && l.file == file && !l.isObject() {
				layers = append(layers, l)
			}
		}
		if text := b.tree.Read(file); mayHoldDeployers(text) {
			b.written[file] = slices.DeleteFunc(b.parse(file, text, 0, document.Auto).objects, isNotGitOps)
		}
	}
	deployed := b.writtenRoots()
	isDeployed := map[string]bool{}
	for _, r := range deployed {
		r.each(func(l *layer) { isDeployed[l.folder] = true })
	}
	isWanted := func(l *layer) bool { return b.isWanted(&root{layer: l}) }
	if !slices.ContainsFunc(deployed, b.isWanted) && !slices.ContainsFunc(layers, isWanted) {
		return
	}
	for _, l := range layers {
		if !l.isUsed && !isDeployed[l.folder] {
			b.buildTree(&root{layer: l, name: b.tree.Shown(l.folder)})
		}
	}
	for _, r := range deployed {
		if !b.wasBuilt[b.fileOf(r.deployer.path)] {
			b.buildTree(r)
		}
	}
	// These are in a cycle, or their deployer was deleted or changed by a patch.
	for _, areUsed := range []bool{false, true} {
		for _, l := range layers {
			if l.isUsed == areUsed && !b.reached[l] {
				b.buildTree(&root{layer: l, name: b.tree.Shown(l.folder)})
			}
		}
	}
}

func mayHoldDeployers(text []byte) bool {
	return bytes.Contains(text, []byte("toolkit.fluxcd.io/v")) || bytes.Contains(text, []byte("argoproj.io/v"))
}

// isObject reports whether the file only has the name of a kustomization, as one of Flux's may.
func (l *layer) isObject() bool {
	return !l.root.Get("spec").IsNull() && !l.root.Get("metadata").IsNull()
}

// writtenRoots returns the roots of the deployers as they are written, those first that the fewest others read.
func (b *builder) writtenRoots() (roots []*root) {
	var all []*deployer
	for _, o := range b.writtenObjects() {
		all = append(all, deployersIn(o)...)
	}
	b.findLocalSources(all)
	readers := map[string]int{}
	for _, d := range all {
		if r := b.rootOf(d, nil); r != nil {
			roots = append(roots, r)
			own := b.fileOf(d.path)
			for file := range r.files() {
				if file != own {
					readers[file]++
				}
			}
		}
	}
	slices.SortStableFunc(roots, func(x, y *root) int {
		return cmp.Compare(readers[b.fileOf(x.deployer.path)], readers[b.fileOf(y.deployer.path)])
	})
	return roots
}

// isWanted reports whether a root reads an input, or is deployed by one.
func (b *builder) isWanted(r *root) bool {
	for file := range r.files() {
		if b.inputs[file] {
			return true
		}
	}
	isWanted := slices.ContainsFunc(r.deployerNodes(), func(n document.Node) bool { return b.inputs[b.fileOf(n)] })
	r.each(func(l *layer) { // only a build tells which files a built-in plugin reads
		hasPlugin := slices.ContainsFunc(l.entries, func(e *entry) bool { return e.holds == plugins })
		isWanted = isWanted || hasPlugin && b.inputFolders[l.folder]
	})
	return isWanted
}

// deployerNodes returns what a root takes from its deployer.
// A parent's patches may have brought each from another file.
func (r *root) deployerNodes() (nodes []document.Node) {
	if r.deployer == nil {
		return nil
	}
	for _, setting := range r.deployer.settings() {
		nodes = append(nodes, valuesAt(setting.value)...)
	}
	if r.variables != nil {
		nodes = append(nodes, r.variables.sources...)
	}
	return append(nodes, r.deployer.path)
}

// buildTree builds a root if it is wanted or may deploy others, and then those.
func (b *builder) buildTree(r *root) {
	r.each(func(l *layer) { b.reached[cmp.Or(b.layers[l.folder], l)] = true })
	isWanted := b.isWanted(r)
	files := r.files()
	deploys := slices.ContainsFunc(slices.Collect(maps.Keys(files)), b.hasDeployers)
	if !isWanted && !deploys || !b.isNew(r, isWanted) {
		return
	}
	a := &attempt{builder: b, root: r, refused: map[*step]bool{}, lacks: map[string]bool{}}
	built := a.build()
	if built == nil {
		a.keep(isWanted, nil)
		return
	}
	objects, unapplied := a.collect(built)
	a.keep(isWanted, files, objects, unapplied)
	for _, o := range objects.objects {
		if !slices.Contains(gitOpsKinds, o.kind) || objects.object(o) == nil || isNotGitOps(o.parsed) {
			continue
		}
		b.built = append(b.built, o.parsed)
		for _, d := range deployersIn(o.parsed) {
			if child := b.rootOf(d, objects); child != nil {
				b.buildTree(child)
			}
		}
	}
}

func (b *builder) hasDeployers(file string) bool {
	for _, o := range b.written[file] {
		if len(deployersIn(o)) > 0 {
			return true
		}
	}
	return false
}

// isNew reports whether a root would build anything that no earlier one has. A
// Flux Kustomization may deploy itself, with patches that change it each time.
func (b *builder) isNew(r *root, isWanted bool) bool {
	rounds := 0
	for above := r.parent; above != nil; above = above.attempt.root.parent {
		if above.attempt.root.folder == r.folder {
			rounds++
		}
	}
	signature := fmt.Sprint(r.folder, isWanted, r.isFlux())
	if r.variables != nil {
		signature += fmt.Sprint(r.variables.values, r.variables.isOpen)
	}
	if r.deployer != nil {
		for _, setting := range r.deployer.settings() {
			signature += setting.name + toJSON(setting.value)
		}
	}
	isNew := !b.seen[signature] && rounds < 2 && len(b.seen) < mostBuilds
	b.seen[signature] = true
	return isNew
}

// keep adds what came of an attempt to the result. Files is what it read, each with whether it is only data.
func (a *attempt) keep(isWanted bool, files map[string]bool, builds ...*Build) {
	for file := range files {
		a.wasBuilt[file] = true
	}
	if !isWanted {
		return
	}
	a.Findings = append(a.Findings, a.findings...)
	for _, build := range builds {
		if len(build.objects) > 0 || build.Role == repo.Output {
			a.Builds = append(a.Builds, build)
		}
	}
	for lack := range a.lacks {
		a.Partial[lack]++
	}
	if files == nil {
		return
	}
	for _, file := range a.alsoRead {
		if _, known := files[a.tree.Resolve(file)]; !known {
			files[a.tree.Resolve(file)] = true
		}
	}
	excuse := a.excuse(0)
	for file, isData := range files {
		use := Use{isData, excuse}
		if earlier, known := a.Files[file]; known {
			use.IsData = isData && earlier.IsData
			use.Excuse = min(excuse, earlier.Excuse)
		}
		a.Files[file] = use
	}
}
