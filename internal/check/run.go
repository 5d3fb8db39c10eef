// Package check owns a run of check on a tree. The way through is:
//
//  1. Have package plan build what the inputs are part of.
//  2. Give each file its role, and add each deployment's output as an input of its own (inputs.go).
//  3. Have package inspect run the rules on them all.
//  4. Move each finding to its source line, and drop those that the user has turned off (report.go).
//     One table decides which errors are only warnings (severity.go).
//
// A file is read from disk once. The plan parses it to find the roots and steps, kustomize parses it for each build
// that has it, and the rules parse it once more, as well as all the output.
package check

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"yamlsplit/internal/check/inspect"
	"yamlsplit/internal/check/rule"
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
	Findings    []*problem.Problem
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
	plan *plan.Plan

	files   map[string]*file          // by absolute path
	named   map[string]*file          // by the name of their source
	outputs map[string]*plan.Result   // by the name of the output
	readers map[string][]*plan.Result // by absolute path
	doubted map[doubtAt]bool
}

// Run checks every document of the input, and all that it deploys. Its error is never about the YAML.
func Run(in *pipeline.Options, options Options) (Result, error) {
	pass, err := inspect.New(options.Cluster, options.Disabled)
	if err != nil {
		return Result{}, err
	}
	r := &run{
		Options: options, Pass: pass, files: map[string]*file{}, named: map[string]*file{},
		outputs: map[string]*plan.Result{}, readers: map[string][]*plan.Result{}, doubted: map[doubtAt]bool{},
	}
	r.Tree.ReadAhead(in.Sources)
	sources := slices.DeleteFunc(slices.Clone(in.Sources), func(s pipeline.Source) bool {
		return s.IsFile() && r.Tree.SkipEncrypted(s.Name)
	})
	pool := worker.NewPool(context.Background())
	defer pool.Close()
	if err := r.makePlan(sources, pool); err != nil {
		return Result{}, err
	}
	r.addInputs(sources)
	reading := *in
	reading.AllowEmpty = in.AllowEmpty || r.Tree.SkippedNamed() // a commit may touch only files that are skipped
	if err := r.Read(reading); err != nil {
		return Result{}, err
	}
	return Result{r.findings(), r.Documents, r.deployments(), r.unchecked()}, nil
}

func (r *run) makePlan(sources []pipeline.Source, pool *worker.Pool) (err error) {
	var paths []string
	for _, source := range sources {
		if source.IsFile() {
			paths = append(paths, r.Tree.Resolve(source.Name))
		}
	}
	if r.Helm != nil && r.Guard != nil {
		signalled, release := r.Guard()
		defer release()
		defer context.AfterFunc(signalled, func() { _ = pool.Stop(ErrInterrupted) })()
	}
	r.plan, err = plan.Make(r.Tree, paths, r.Helm, pool)
	if err = cmp.Or(context.Cause(pool.Context()), err); err != nil {
		pool.Close() // Helm's files are removed before a second signal can end the program
	}
	return err
}
