package plan

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"yamlsplit/internal/gitops"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/render"
	"yamlsplit/internal/render/kustomize"
	"yamlsplit/internal/unchecked"
)

// settle makes the plan of what the rounds have built.
func (p *planner) settle(files []string) {
	inTemplates := sync.OnceValue(p.reader.ChartsInTemplates)
	for folder, releases := range p.releasesByChart() {
		markOverridden(releases, func() bool { return p.renderer != nil && inTemplates()[folder] })
	}
	p.dropSuperseded()
	p.Problems = gitops.MissingDependencies(p.deployers())
	p.findUnlisted(files)
	p.compareDeployments()
	isOther := func(r *Result) bool { return !r.isWanted && !p.looksAtInput(r) }
	p.Others = slices.DeleteFunc(slices.Clone(p.Results), not(isOther))
	p.Results = slices.DeleteFunc(p.Results, isOther)
	for folder, releases := range p.releasesByChart() {
		p.countGaps(folder, releases)
	}
	var builds []*kustomize.Build
	for _, r := range p.Results {
		builds = append(builds, r.builds...)
		if len(r.Outputs) == 0 && r.Files == nil && len(r.Unchecked) == 0 && len(r.Problems) > 0 && !r.isReplaced {
			r.Unchecked = []unchecked.Item{unchecked.One(unchecked.FailedBuild, r.Name(), "")}
		}
	}
	p.Problems = slices.Concat(p.Problems, kustomize.IdlePatches(builds), kustomize.IdleImages(builds))
	p.countHelmfiles()
}

// dropSuperseded leaves out each entry that another entry turned out to deploy, with all that it led to. An entry
// that leads to its own deployer is a bootstrap. That stays, but its own build is repeated by the deployer's.
func (p *planner) dropSuperseded() {
	readers := map[string][]*Result{}
	for _, r := range p.Results {
		for file := range r.Uses {
			if r.Owner != nil {
				readers[file] = append(readers[file], r)
			}
		}
	}
	isGone, isRepeated := map[*Result]bool{}, map[*Result]bool{}
	for _, r := range slices.Backward(p.Results) { // of two that deploy each other, the first stays
		if r.Above != nil {
			continue
		}
		for _, reader := range readers[r.EntryFile()] {
			switch top := reader.Top(); {
			case top == r:
				r.IsBootstrap = r.IsBootstrap || reader.Tool == kube.Flux
				isRepeated[r] = r.Owner == nil && r.Build != nil && reader.isWanted && len(reader.Outputs) > 0
			case !isGone[top] && r.Chart == nil && top.EntryFile() != r.EntryFile():
				isGone[r] = true
			}
		}
		p.HasBootstrap = p.HasBootstrap || r.IsBootstrap && !isGone[r]
	}
	isDropped := func(r *Result) bool { return isGone[r.Top()] || r.Above != nil && r.Top().isReplaced }
	p.adopt(isDropped)
	p.Results = slices.DeleteFunc(p.Results, func(r *Result) bool { return isDropped(r) || isRepeated[r] })
}

// adopt moves a deployment that would be dropped below one that stays, if that makes the same deployer.
func (p *planner) adopt(isDropped func(*Result) bool) {
	for hasMoved := true; hasMoved; {
		hasMoved = false
		for _, r := range p.Results {
			for _, twin := range p.twins[r.Owner] {
				if maker := p.results[twin.By]; maker != nil && isDropped(r) && !isDropped(maker) && !maker.isReplaced {
					r.Above = maker
					hasMoved = true
				}
			}
		}
	}
}

// deployers returns those that were followed, and those in files that nothing reads.
func (p *planner) deployers() (all []*gitops.Object) {
	for _, r := range p.Results {
		if r.Owner != nil {
			all = append(all, r.Owner)
		}
	}
	isRead := map[string]bool{}
	for _, r := range p.Results {
		for file := range r.Uses {
			isRead[file] = isRead[file] || len(r.Outputs) > 0
		}
	}
	for _, o := range p.reader.Written {
		if o.IsDeployer() && !isRead[o.File()] {
			all = append(all, o)
		}
	}
	return all
}

// countHelmfiles counts the releases of the helmfiles in the inputs' folders.
func (p *planner) countHelmfiles() {
	for folder := range p.inputFolders {
		for _, file := range p.helmfilesIn(folder) {
			item := unchecked.Item{Reason: unchecked.Helmfile, What: p.tree.Shown(file)}
			parsed := render.Parse(file, p.tree.Read(file), render.Reading{})
			for _, o := range parsed.Objects {
				item.Count += o.Root.Get("releases").Len()
			}
			if len(parsed.Problems) > 0 { // it is a template
				item.Count = max(item.Count, strings.Count(string(parsed.Text), " chart: "), 1)
			}
			if item.Count > 0 {
				p.Unchecked = append(p.Unchecked, item)
			}
		}
	}
}

func (p *planner) helmfilesIn(folder string) (files []string) {
	entries, _ := p.tree.ReadDir(folder)
	for _, entry := range entries {
		file := filepath.Join(folder, entry.Name())
		name := strings.TrimSuffix(entry.Name(), ".gotmpl")
		isYAML := strings.HasSuffix(name, ".yaml") || strings.HasSuffix(name, ".yml")
		isHelmfile := strings.HasPrefix(name, "helmfile.") || filepath.Base(folder) == "helmfile.d"
		if isYAML && isHelmfile && (p.inputs[file] || p.tree.HasWalked([]string{file})) && !p.tree.IsLeftOut(file) {
			files = append(files, file)
		}
	}
	return files
}
