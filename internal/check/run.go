// Package check owns a run of check on a tree. The way through is:
//
//  1. Have package plan build what the inputs are part of.
//  2. Give each file its role, and add each deployment's output as an input of its own (inputs.go).
//  3. Have package inspect run the rules on them all.
//  4. Move each finding to its source line, and drop those that the user has turned off (report.go).
//     One table decides which errors are only warnings (severity.go).
//
// With a base, a second run takes the first two steps beside this one (base.go), and package change compares the two
// (compare.go). That run goes on only if this one has findings that it may have too (old_findings.go).
//
// A file is read from disk once. The plan parses it to find the roots and steps, kustomize parses it for each build
// that has it, and the rules parse it once more, as well as all the output.
package check

import (
	"cmp"
	"context"
	"errors"

	"yamlsplit/internal/check/inspect"
	"yamlsplit/internal/check/rule"
	"yamlsplit/internal/memory"
	"yamlsplit/internal/pipeline"
	"yamlsplit/internal/plan"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/render/helm"
	"yamlsplit/internal/repo"
	"yamlsplit/internal/unchecked"
	"yamlsplit/internal/worker"
)

// Options is what the user asks of a run.
type Options struct {
	Cluster    *rule.Cluster
	Disabled   []string
	DisabledIn []PathRules
	// Tree is the one whose Skip the inputs were found with.
	Tree *repo.Tree
	// Helm renders the tree's charts. If it is nil, they are only counted.
	Helm *helm.Program
	// Base, if set, is what the inputs are compared with.
	Base *Base
	// Output is the folder that what is built goes to, if any.
	Output string
	// Guard, if set, returns a context that ends on a signal. It holds while Helm may run, which must be stopped.
	Guard func() (context.Context, context.CancelFunc)
}

// PathRules names rules for some files.
type PathRules struct {
	Paths repo.Globs
	Rules []string
}

// Result is what a run found.
type Result struct {
	// Findings are in the order of the input.
	Findings []*problem.Problem
	// OldFindings counts those that are left out, because the base has them too.
	OldFindings int
	Documents   int
	Deployments []Deployment
	Unchecked   []unchecked.Item
}

// ErrInterrupted is returned when the Guard's context ends a run.
var ErrInterrupted = errors.New("interrupted")

// run is the state of one check.
type run struct {
	Options
	*inspect.Pass
	reading pipeline.Options
	sources []pipeline.Source // the user's
	pool    *worker.Pool
	plan    *plan.Plan

	files   map[string]*file          // by absolute path
	named   map[string]*file          // by the name of their source
	outputs map[string]*plan.Result   // by the name of the output
	readers map[string][]*plan.Result // by absolute path
	doubted map[doubtAt]bool
	reach   *reach // nil until it is needed

	// These come from the base.
	isBaseExport bool
	deletions    []*problem.Problem
	notCompared  []unchecked.Item
}

// Run checks every document of the input, and all that it deploys. Its error is never about the YAML.
func Run(in *pipeline.Options, options Options) (Result, error) {
	go readyHeap(in.Sources) // while the plan is made, which leaves a core idle
	pool := worker.NewPool(context.Background())
	defer pool.Close()
	r, err := newRun(*in, options, pool)
	if err != nil {
		return Result{}, err
	}
	base, err := r.makePlans()
	if err != nil {
		return Result{}, err
	}
	if base != nil {
		r.compare(base)
	}
	if err := r.Read(r.reading); err != nil {
		return Result{}, err
	}
	result := Result{Documents: r.Documents, Deployments: r.deployments(), Unchecked: r.unchecked()}
	if base == nil {
		result.Findings = r.findings()
	} else {
		result.Findings, result.OldFindings = r.newFindings(base)
	}
	return result, nil
}

func readyHeap(sources []pipeline.Source) {
	for _, source := range sources {
		if source.Info != nil {
			memory.ExpectGrowth(source.Info.Size())
		}
	}
}

func newRun(reading pipeline.Options, options Options, pool *worker.Pool) (*run, error) {
	pass, err := inspect.New(options.Cluster, options.Disabled)
	if err != nil {
		return nil, err
	}
	r := &run{
		Options: options, Pass: pass, reading: reading, pool: pool, files: map[string]*file{},
		named:   map[string]*file{},
		outputs: map[string]*plan.Result{}, readers: map[string][]*plan.Result{}, doubted: map[doubtAt]bool{},
	}
	if r.Output != "" {
		r.Tree.Hide(r.Output)
	}
	r.Tree.ReadAhead(reading.Sources)
	for _, source := range reading.Sources {
		if source.IsStream() && r.Base != nil && source.Text() == nil { // it is read twice
			text, err := source.ReadAll()
			if err != nil {
				return nil, err
			}
			source = pipeline.FromText(source.Name, text)
		}
		if !source.IsFile() || !r.Tree.SkipEncrypted(source.Name) {
			r.sources = append(r.sources, source)
		}
	}
	r.reading.AllowEmpty = reading.AllowEmpty || r.Tree.SkippedNamed() // a commit may touch only files that are skipped
	return r, nil
}

// makePlans plans the run and its base, if it has one.
func (r *run) makePlans() (base *run, err error) {
	if r.Helm != nil && r.Guard != nil {
		signalled, release := r.Guard()
		defer release()
		defer context.AfterFunc(signalled, func() { _ = r.pool.Stop(ErrInterrupted) })()
	}
	waitForBase := func() (*run, error) { return nil, nil }
	if r.Base != nil {
		if waitForBase, err = r.startBase(); err != nil {
			return nil, err
		}
	}
	if err = r.makePlan(); err != nil {
		_ = r.pool.Stop(err) // so that the base ends too
	}
	base, err = waitForBase()
	if err == nil && r.Helm != nil {
		err = r.Helm.Outage()
	}
	if err = cmp.Or(context.Cause(r.pool.Context()), err); err != nil {
		r.pool.Close() // Helm's files are removed before a second signal can end the program
	}
	return base, err
}

func (r *run) makePlan() (err error) {
	if r.plan, err = plan.Make(r.Tree, r.inputPaths(), r.Helm, r.pool); err == nil {
		r.addInputs()
	}
	return err
}

func (r *run) inputPaths() (paths []string) {
	for _, source := range r.sources {
		if source.IsFile() {
			paths = append(paths, r.Tree.Resolve(source.Name))
		}
	}
	return paths
}
