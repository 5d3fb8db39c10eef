package plan

import (
	"cmp"
	"path/filepath"
	"slices"

	"yamlsplit/internal/gitops"
	"yamlsplit/internal/render/kustomize"
	"yamlsplit/internal/repo"
)

// This file decides where to begin. A deployer is taken from a build where it can be, since that may give it a
// namespace, patches or variables. So the deployers as they are written serve first only to show what reads what.

// root is a kustomization that no other lists.
type root struct {
	*kustomize.Kustomization
	files map[string]kustomize.Use
}

// deployAll takes the tree's files.
func (p *planner) deployAll(files []string) error {
	roots, used := p.findKustomizations(files)
	written, readers, err := p.findDeployers(roots)
	if err != nil {
		return err
	}
	isEntry := func(r root) bool {
		isOwn := func(o *gitops.Object) bool { return has(r.files, o.File()) }
		return p.hasDeployers(r.files) && !slices.ContainsFunc(readers[r.File], not(isOwn))
	}
	for _, o := range written {
		// Of the deployers in a file that deploys itself, the others come from that build.
		if all := readers[o.File()]; len(all) == 0 ||
			slices.Contains(all, o) && !slices.ContainsFunc(all, inOtherFile(o)) {
			p.waiting = append(p.waiting, o)
		}
	}
	if err := p.deploy(p.ofRoots(roots, isEntry)); err != nil {
		return err
	}
	// These deploy each other, or what deploys them was deleted or changed by a patch.
	slices.SortStableFunc(written, func(a, b *gitops.Object) int {
		return cmp.Compare(len(readers[a.File()]), len(readers[b.File()]))
	})
	for _, o := range written {
		if !p.reached[o.File()] {
			p.waiting = append(p.waiting, o)
			if err := p.deploy(nil); err != nil {
				return err
			}
		}
	}
	for _, next := range []func() []*Result{
		func() []*Result { return p.ofRoots(roots, func(r root) bool { return p.hasDeployers(r.files) }) },
		func() []*Result { return p.ofCharts(files) },
		func() []*Result { return p.ofRoots(roots, func(root) bool { return true }) },
	} {
		if err := p.deploy(next()); err != nil {
			return err
		}
	}
	for _, k := range used { // these are in a cycle
		if err := p.deploy(p.ofRoots([]root{{Kustomization: k}}, func(root) bool { return true })); err != nil {
			return err
		}
	}
	return nil
}

func has(files map[string]kustomize.Use, file string) bool {
	_, found := files[file]
	return found
}

func not[T any](holds func(T) bool) func(T) bool { return func(value T) bool { return !holds(value) } }

func inOtherFile(o *gitops.Object) func(*gitops.Object) bool {
	return func(other *gitops.Object) bool { return other.File() != o.File() }
}

func (p *planner) findKustomizations(files []string) (roots []root, used []*kustomize.Kustomization) {
	var all []*kustomize.Kustomization
	for _, file := range files {
		if !repo.IsKustomization(file) {
			continue
		}
		k := p.builder.Read(filepath.Dir(file))
		// One of Flux's Kustomizations may have the name of the other kind.
		if k != nil && k.File == file && (k.Root.Get("spec").IsNull() || k.Root.Get("metadata").IsNull()) {
			all = append(all, k)
		}
	}
	for _, k := range all {
		if k.IsUsed {
			used = append(used, k)
		} else {
			roots = append(roots, root{k, p.builder.Files(kustomize.Request{Folder: filepath.Dir(k.File)})})
		}
	}
	return roots, used
}

// findDeployers returns the deployers in the files that no kustomization lists, and the deployers that read each file.
func (p *planner) findDeployers(roots []root) (
	unlisted []*gitops.Object, readers map[string][]*gitops.Object, err error,
) {
	listed := map[string]kustomize.Use{}
	for _, r := range roots {
		for file, use := range r.files {
			if earlier, isKnown := listed[file]; isKnown {
				use = use.And(earlier)
			}
			listed[file] = use
		}
	}
	readers = map[string][]*gitops.Object{}
	for _, o := range p.reader.Written {
		use, isListed := listed[o.File()]
		switch {
		case o.IsImplied():
			p.waiting = append(p.waiting, o)
		case !o.IsDeployer() || use.IsPatch || use.IsData:
			continue
		case !isListed:
			unlisted = append(unlisted, o)
		}
		p.declares[o.File()] = true
		deployments, err := p.foresee(o)
		if err != nil {
			return nil, nil, err
		}
		for _, d := range deployments {
			for file := range p.usesOf(d) {
				readers[file] = append(readers[file], o)
			}
		}
	}
	return unlisted, readers, nil
}

// foresee returns what a deployer would build as it is written.
func (p *planner) foresee(o *gitops.Object) (deployments []*gitops.Deployment, err error) {
	if o.IsRelease() {
		return nil, nil
	}
	for _, d := range p.reader.Deployments(o) {
		if d.Set == nil {
			deployments = append(deployments, d)
			continue
		}
		generated, err := p.reader.Generate(p.pool, d)
		if err != nil || generated == nil {
			return nil, err
		}
		for _, application := range gitops.DeployersIn(d, generated) {
			deployments = append(deployments, p.reader.Deployments(application)...)
		}
	}
	return deployments, nil
}

func (p *planner) usesOf(d *gitops.Deployment) map[string]kustomize.Use {
	if d.Build != nil {
		return p.builder.Files(*d.Build)
	}
	uses := map[string]kustomize.Use{}
	for _, file := range d.Files {
		uses[file] = kustomize.Use{}
	}
	return uses
}

func (p *planner) hasDeployers(files map[string]kustomize.Use) bool {
	for file := range files {
		if p.declares[file] {
			return true
		}
	}
	return false
}

// ofRoots returns the deployments of the chosen kustomizations that nothing has reached.
func (p *planner) ofRoots(roots []root, isChosen func(root) bool) (results []*Result) {
	for _, r := range roots {
		if !p.reached[r.File] && isChosen(r) {
			results = append(results, p.add(p.reader.OfKustomization(r.File)))
		}
	}
	return results
}
