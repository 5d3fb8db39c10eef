// Package plan owns the one work list that leads from a tree to all that it deploys: a deployment gives output, and
// output gives more deployments. Package gitops reads those, and the packages below render build them.
//
// The way through is:
//
//  1. Find the entries: the deployers, and the kustomizations with deployers, that no other leads to (entries.go).
//  2. Build each round of deployments in parallel, and take the deployers in their output for the next (rounds.go).
//  3. Do the same for the charts and the kustomizations that nothing has reached.
//  4. Drop what was built for its own sake and turned out to be deployed, and count what is missing (settle.go).
package plan

import (
	"path/filepath"

	"yamlsplit/internal/gitops"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/render"
	"yamlsplit/internal/render/helm"
	"yamlsplit/internal/render/kustomize"
	"yamlsplit/internal/repo"
	"yamlsplit/internal/secret"
	"yamlsplit/internal/unchecked"
	"yamlsplit/internal/worker"
)

// Plan is what a tree deploys, as far as that concerns some of its files. Its paths are absolute.
type Plan struct {
	Results []*Result
	// Others do not concern the files. One has been built only if it may lead to a deployment that does.
	Others  []*Result
	Outputs *render.Outputs
	// Problems are about several deployments. One counts only if its source is among the inputs.
	Problems []*problem.Problem
	// Unchecked is what belongs to no one deployment.
	Unchecked []unchecked.Item
	// InputCharts are the folders of the charts that are among the inputs.
	InputCharts map[string]bool
	// HasBootstrap is set if a Flux Kustomization deploys itself, and so shows where Flux begins.
	HasBootstrap bool
	// HasInstaller is set if the tree has Flux, and also scripts or tools that may prepare a cluster for it.
	HasInstaller bool
	// IsWhole is set if the inputs are all of the tree.
	IsWhole bool

	// WaitsForApplications is that of the gitops.Reader.
	WaitsForApplications func() bool

	builder *kustomize.Builder
	reached map[string]bool // the files that deployments read
}

// Result is a deployment, with what came of it. Its Problems and Unchecked have those of its builders too.
type Result struct {
	*gitops.Deployment
	Above *Result // that of its parent
	// Outputs are what is applied. Patches are those that may have had no object.
	Outputs []*render.Output
	Patches *render.Output
	// Uses has the files that kustomize or Argo CD reads for it.
	Uses map[string]kustomize.Use

	// HasVariables is set if a ${VAR} in the output stands for a value that is not known.
	HasVariables bool
	// LacksChanges is set if something that changes its objects was left out: a patch, or some values.
	LacksChanges bool
	// LacksTemplates is set if its chart was rendered without a dependency, and so without what that could change.
	// LeftOut has those of its own templates.
	LacksTemplates bool
	LeftOut        []string
	// IsBootstrap is set for an entry that leads to a Flux Kustomization which deploys that entry's own file.
	IsBootstrap bool
	// IsTest is set for a chart with the values of one of its tests.
	IsTest bool
	// IsOverridden is set for a chart's defaults, if the repository has other values that it is meant for.
	IsOverridden bool

	isReplaced bool // those other values were rendered, or complete the defaults
	isWanted   bool
	isStarted  bool
	isPatched  *bool // see isPatchedByInput
	builds     []*kustomize.Build
	renderings []*helm.Rendering
}

// planner is the state of one call of Make.
type planner struct {
	*Plan
	tree     *repo.Tree
	pool     *worker.Pool
	reader   *gitops.Reader
	renderer *helm.Renderer // nil if charts are only counted

	inputs, inputFolders map[string]bool // the second has every folder above an input

	results  map[*gitops.Deployment]*Result
	makers   map[*render.Output]*Result
	declares map[string]bool // the files that have deployers
	seen     map[deployerKey]*gitops.Object
	twins    map[*gitops.Object][]*gitops.Object // the later deployers that were not followed, for being the same
	waiting  []*gitops.Object
}

// Make plans what reads any of the inputs, which are absolute paths. With no program, charts are not rendered.
// The pool must stay open for as long as problems are located.
func Make(tree *repo.Tree, inputs []string, program *helm.Program, pool *worker.Pool) (*Plan, error) {
	p := &planner{
		Plan: &Plan{Outputs: &render.Outputs{Shown: tree.Shown}, reached: map[string]bool{}},
		tree: tree, pool: pool,
		inputs: map[string]bool{}, inputFolders: map[string]bool{},
		results: map[*gitops.Deployment]*Result{}, makers: map[*render.Output]*Result{},
		declares: map[string]bool{}, seen: map[deployerKey]*gitops.Object{},
		twins: map[*gitops.Object][]*gitops.Object{},
	}
	for _, file := range inputs {
		p.inputs[file] = true
		for folder := filepath.Dir(file); !p.inputFolders[folder]; folder = filepath.Dir(folder) {
			p.inputFolders[folder] = true
		}
	}
	if program != nil {
		p.renderer = &helm.Renderer{Program: program, Pool: pool, Outputs: p.Outputs, IsForBase: tree.IsSnapshot()}
	}
	p.builder = kustomize.NewBuilder(tree, pool, p.Outputs, p.renderer)
	p.InputCharts = p.chartsOf(inputs, tree.SkippedCharts())
	files := tree.Around(append(p.chartFiles(), inputs...))
	p.IsWhole = tree.HasWalked(files)
	p.reader = gitops.NewReader(tree, p.Outputs, files)
	p.WaitsForApplications = p.reader.WaitsForApplications
	if err := p.deployAll(files); err != nil {
		return nil, err
	}
	p.settle(files)
	return p.Plan, nil
}

// IsSecret reports whether a Secret is, or may be meant to be, generated from a file.
func (p *Plan) IsSecret(file string) bool { return p.builder.IsSecret(file) }

// IsCommentedOut reports whether a kustomization lists a path in a comment.
func (p *Plan) IsCommentedOut(path string) bool { return p.builder.IsCommentedOut(path) }

// IsRead reports whether any deployment of the tree reads a file, wanted or not.
func (p *Plan) IsRead(file string) bool { return p.reached[file] }

// IsComponent reports whether a folder's kustomization is a Component.
func (p *Plan) IsComponent(folder string) bool {
	k := p.builder.Read(folder)
	return k != nil && k.IsComponent
}

// Top returns the result of the deployment's entry.
func (r *Result) Top() *Result {
	for r.Above != nil {
		r = r.Above
	}
	return r
}

// ChartOutput returns what the deployment's chart gives before any post-renderer, or nil.
func (r *Result) ChartOutput() *render.Output {
	if r.Chart == nil || len(r.renderings) == 0 {
		return nil
	}
	return r.renderings[0].Output
}

// SecretsOf returns the secrets that a build may have copied into a deployment's owner.
func (p *Plan) SecretsOf(r *Result) []*secret.Values {
	if r.Owner == nil || p.Outputs.Of(r.Owner.Root) == nil {
		return nil
	}
	return p.Outputs.Of(r.Owner.Root).Secrets()
}
