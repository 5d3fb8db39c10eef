// Package check owns a run of the rules over some inputs. The way through is:
//
//  1. Build the kustomizations that read the inputs, and give each input its role (inputs.go). Render the
//     charts among them (charts.go).
//  2. Read the inputs and all that output once, and run the rules on each object. A custom resource waits
//     until the end of the input, so that it is held to its CRD wherever that stands (run.go).
//  3. Move each finding to its source line, lower those that a guess excuses, drop those that
//     the user has turned off, and sort the rest (findings.go).
package check

import (
	"fmt"
	"slices"
	"strings"

	"yamlsplit/internal/check/rule"
	"yamlsplit/internal/helm"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/pipeline"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/repo"
)

// Options is what the user asks of a run.
type Options struct {
	Cluster    *rule.Cluster
	Disabled   []string
	DisabledIn []PathRules
	// Tree is the one whose Skip the inputs were found with. If it is nil, every input is checked as it stands.
	Tree *repo.Tree
	// Helm renders the tree's charts. If it is nil, they are only counted.
	Helm *helm.Renderer
}

// PathRules names rules for some files.
type PathRules struct {
	Paths repo.Globs
	Rules []string
}

// Result is what a run found, in the order of the input.
type Result struct {
	Findings   []*problem.Problem
	Documents  int
	Builds     int
	Renderings int // of charts, one for each set of values

	// The rest is what was not checked.
	NoSchema       map[Kind]int   // the objects whose fields were not checked, for want of a schema
	UnknownValues  int            // the objects with a value that a variable kept from being checked
	PartialBuilds  map[string]int // by what they lack
	Skipped        []repo.Skipped
	ChartsLeftOut  int // for want of Options.Helm
	NotRendered    []ChartGap
	SchemasSkipped map[string]bool // the charts whose values.schema.json Helm would have downloaded a part of
}

// Kind is one version of a kind.
type Kind struct{ APIVersion, Name string }

// run is the state of one check. Only define and inspect are called on other goroutines, and they only read it.
type run struct {
	Options
	Result
	rules   []rule.Rule
	sources []pipeline.Source
	inputs  map[string]*input // by the name of their source
	byPath  map[string]*input // the files
	scopes  []*rule.Scope

	findings []finding
	ignored  map[ignore]bool
	// These hold where objects were written, so that one which many builds share is counted once.
	noSchema, unknownValues map[problem.Place]bool
}

// inspection is what came of one object.
type inspection struct {
	rule.Inspection
	ignored []ignore
}

// Run checks every document of the input. Its error is never about the YAML: that makes findings.
func Run(in *pipeline.Options, options Options) (Result, error) {
	if err := rule.Known(options.Disabled); err != nil {
		return Result{}, fmt.Errorf("--disable: %w", err)
	}
	r := &run{
		Options: options, inputs: map[string]*input{}, byPath: map[string]*input{}, ignored: map[ignore]bool{},
		noSchema: map[problem.Place]bool{}, unknownValues: map[problem.Place]bool{},
	}
	r.Result = Result{NoSchema: map[Kind]int{}, SchemasSkipped: map[string]bool{}}
	// A key that is repeated with another value hides a value, and so is always looked for.
	r.rules = slices.DeleteFunc(rule.All(), func(each rule.Rule) bool {
		return slices.Contains(r.Disabled, each.Name) && each.Name != problem.DuplicateKey
	})
	if err := r.addInputs(in.Sources, in.Workers); err != nil {
		return Result{}, err
	}

	own := *in
	own.Sources = r.sources
	// A commit may touch only files that are skipped.
	own.AllowEmpty = in.AllowEmpty || slices.ContainsFunc(r.Skipped, func(s repo.Skipped) bool { return s.IsNamed })
	err := pipeline.Run(&own, &pipeline.Stage[inspection]{
		NeedsInput: true, WaitsForCRDs: true, CustomResourcesLast: true,
		Define: r.define, Work: r.inspect, Emit: r.add,
		Lint: true, Report: r.addBroken,
	})
	for _, scope := range r.scopes {
		for _, f := range scope.Finish() {
			r.findings = append(r.findings, finding{Finding: f})
		}
	}
	r.Findings = r.report()
	if r.Helm != nil {
		r.Skipped = slices.DeleteFunc(r.Skipped, func(s repo.Skipped) bool { return s.Chart != "" })
	}
	r.UnknownValues = len(r.unknownValues)
	return r.Result, err
}

// define takes a CRD as it is applied. One that a build reads comes in that build's output.
func (r *run) define(o *kube.Object) {
	if in := r.inputs[o.Document().File]; in.Role&(repo.Manifest|repo.Output) != 0 && !in.isTestData {
		r.Cluster.Define(o)
	}
}

func (r *run) inspect(dst []byte, o *kube.Object) ([]byte, inspection, error) {
	in := r.inputs[o.Document().File]
	found, err := in.scope.Inspect(o, &in.Input)
	result := inspection{Inspection: found}
	if err == nil && in.build == nil {
		result.ignored, err = ignoreComments(o)
	}
	return dst, result, err
}

func (r *run) add(item *pipeline.Item[inspection]) error {
	in, found := r.inputs[item.Place.File], item.Value
	found.Record(item.ID, item.Key, item.Place)
	if in.isNeighbour {
		return nil
	}
	for _, f := range found.Findings {
		f.Key = item.Key
		isUnread := f.Rule == problem.DuplicateKey && f.Severity == problem.Error
		r.findings = append(r.findings, finding{f, isUnread})
	}
	for _, comment := range found.ignored {
		r.ignored[comment] = true
	}
	written := item.Place
	switch {
	case in.isWritten():
		r.Documents++
	case !found.NoSchema && !found.HasUnknownValue:
	case in.build != nil:
		written = in.build.ObjectPlace(item.Place.Line)
	default:
		written = in.rendering.Place(item.Place)
	}
	if found.NoSchema && !r.noSchema[written] {
		r.noSchema[written] = true
		r.NoSchema[Kind{item.APIVersion, item.Kind}]++
	}
	if found.HasUnknownValue {
		r.unknownValues[written] = true
	}
	return nil
}

func (r *run) addBroken(p *problem.Problem) {
	in := r.inputs[p.File]
	if p.Rule == problem.KubectlMisreads {
		in.scope.AddWithoutObject(p, &in.Input)
		return
	}
	isDocument := p.Rule != problem.EmptyInput
	if isDocument && in.isWritten() && !in.isNeighbour {
		r.Documents++
	}
	// In brackets, the brace of a ${VAR} ends a value.
	isAtVariable := strings.HasSuffix(p.Excerpt.Before, "$") && strings.HasPrefix(p.Excerpt.After, "{")
	if in != nil && in.path == "" && isAtVariable {
		rule.BlameVariable(p)
	}
	r.findings = append(r.findings, finding{rule.Finding{Problem: p, Symptoms: repo.NotYAML}, isDocument})
}
