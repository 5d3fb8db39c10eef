// Package inspect owns one pass of the rules over some inputs. It knows nothing of repositories or builders, so
// the Terraform formats can use it. A custom resource waits until the end of the input, so that it is checked against
// its CRD wherever that stands.
package inspect

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"yamlsplit/internal/check/rule"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/pipeline"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/unchecked"
)

// Input is a file, a stream or some output, with what is known of it before any rule runs.
type Input struct {
	rule.Input
	Source pipeline.Source
	// Scope holds the objects that may refer to each other. With nil, it is that of all such inputs.
	Scope *rule.Scope
	// IsNeighbour is set if the file is read only so that those beside it can be compared with it.
	IsNeighbour bool

	rank int // its place in the report
}

// Pass is the state of one pass. Only define and the inspect methods run on other goroutines, and they only read it.
type Pass struct {
	// Findings stand where the rules saw them, which may be in output.
	Findings  []*problem.Problem
	Documents int // in files and streams

	cluster  *rule.Cluster
	disabled []string
	inputs   map[string]*Input // by the name of their source
	sources  []pipeline.Source
	scopes   []*rule.Scope
	ignored  map[ignore]bool
	// unchecked has the objects of each kind that were not checked in full. One that many builds make counts once.
	unchecked map[uncheckedKind]map[string]bool
}

type uncheckedKind struct {
	reason           unchecked.Reason
	apiVersion, kind string
}

// inspection is what came of one object.
type inspection struct {
	rule.Inspection
	ignored []ignore
	bad     *badComment
}

// New returns a Pass with all the rules but some.
func New(cluster *rule.Cluster, disabled []string) (*Pass, error) {
	if err := rule.Known(disabled); err != nil {
		return nil, fmt.Errorf("--disable: %w", err)
	}
	// A key that is repeated with another value hides a value, and so is always looked for.
	rules := slices.DeleteFunc(rule.All(), func(each rule.Rule) bool {
		return slices.Contains(disabled, each.Name) && each.Name != problem.DuplicateKey
	})
	return &Pass{
		cluster: cluster, disabled: disabled, scopes: []*rule.Scope{rule.NewScope(rules, cluster)},
		inputs: map[string]*Input{}, ignored: map[ignore]bool{}, unchecked: map[uncheckedKind]map[string]bool{},
	}, nil
}

// Streams returns the findings of sources that are applied as they stand.
func Streams(options *pipeline.Options, cluster *rule.Cluster, disabled []string) ([]*problem.Problem, error) {
	p, err := New(cluster, disabled)
	if err != nil {
		return nil, err
	}
	for _, source := range options.Sources {
		p.Add(&Input{Input: rule.Input{Role: rule.Manifest}, Source: source})
	}
	err = p.Read(*options)
	return p.Sorted(slices.DeleteFunc(p.Findings, func(f *problem.Problem) bool { return !p.IsOn(f, false) })), err
}

// RequireObjects returns an error unless some sources have a Kubernetes object.
func RequireObjects(options pipeline.Options) error {
	errFound := errors.New("there is one")
	find := func(dst []byte, o *kube.Object) ([]byte, struct{}, error) {
		if o.IsKubernetes() && o.IsNamed() {
			return dst, struct{}{}, errFound
		}
		return dst, struct{}{}, pipeline.ErrSkip
	}
	options.Selector = kube.Selector{}
	err := pipeline.Run(&options, &pipeline.Stage[struct{}]{Lint: true, Work: find, Report: func(*problem.Problem) {}})
	if errors.Is(err, errFound) {
		return nil
	}
	return errors.New("it has no Kubernetes object; check the command that wrote it, or accept that with --allow-empty")
}

// NewScope returns a scope for the objects of one deployment.
func (p *Pass) NewScope() *rule.Scope {
	p.scopes = append(p.scopes, p.scopes[0].Next())
	return p.scopes[len(p.scopes)-1]
}

// Add adds an input.
func (p *Pass) Add(in *Input) {
	if in.Scope == nil {
		in.Scope = p.scopes[0]
	}
	in.rank = len(p.sources)
	p.sources = append(p.sources, in.Source)
	p.inputs[in.Source.Name] = in
}

// Input returns the input whose source has a name, or nil.
func (p *Pass) Input(name string) *Input { return p.inputs[name] }

// Inputs returns all, in their order.
func (p *Pass) Inputs() (inputs []*Input) {
	for _, source := range p.sources {
		inputs = append(inputs, p.inputs[source.Name])
	}
	return inputs
}

// Skip has Read pass over some inputs.
func (p *Pass) Skip(isSkipped func(*Input) bool) {
	for i, source := range p.sources {
		if isSkipped(p.inputs[source.Name]) {
			p.sources[i] = pipeline.FromText(source.Name, nil)
		}
	}
}

// Read runs the rules on every input. Its error is never about the YAML: that makes findings.
func (p *Pass) Read(options pipeline.Options) error {
	options.Sources = p.sources
	err := pipeline.Run(&options, &pipeline.Stage[inspection]{
		NeedsInput: true, WaitsForCRDs: true, CustomResourcesLast: true,
		Define: p.define, Work: p.inspect, WorkTogether: p.inspectTogether, Emit: p.add,
		Lint: true, Report: p.addBroken,
	})
	for _, scope := range p.scopes {
		p.Findings = append(p.Findings, scope.Finish()...)
	}
	return err
}

// define takes a CRD as it is applied. One that a build reads comes in that build's output.
func (p *Pass) define(o *kube.Object) {
	if in := p.inputs[o.Document().File]; in.Role&(rule.Manifest|rule.Output) != 0 && !in.IsTestData {
		p.cluster.Define(o)
	}
}

func (p *Pass) inspect(dst []byte, o *kube.Object) ([]byte, inspection, error) {
	return dst, p.inspectTogether([]kube.Object{*o})[0], nil
}

func (p *Pass) inspectTogether(objects []kube.Object) []inspection {
	jobs := make([]rule.Job, len(objects))
	results := make([]inspection, len(objects))
	for i := range objects {
		o, result := &objects[i], &results[i]
		in := p.inputs[o.Document().File]
		jobs[i] = rule.Job{Object: o, Input: &in.Input, Scope: in.Scope, Result: &result.Inspection}
		if in.Role&(rule.Manifest|rule.Text) != 0 && !in.Source.IsPrivate {
			result.ignored, result.bad = ignoreComments(o)
		}
	}
	rule.Inspect(jobs)
	return results
}

func (p *Pass) add(item *pipeline.Item[inspection]) error {
	in, found := p.inputs[item.Place.File], item.Value
	switch {
	case found.Err != nil:
		return found.Err
	case found.bad != nil && in.Source.IsOutput: // only this goroutine may locate it
		return &badComment{in.Locate(found.bad.place), found.bad.err}
	case found.bad != nil:
		return found.bad
	}
	found.Record(item.ID, item.Key, item.Place)
	if in.IsNeighbour {
		return nil
	}
	for _, f := range found.Findings {
		if !in.Source.IsPrivate {
			f.Key = item.Key
		}
		if f.Rule == problem.DuplicateKey && f.Severity == problem.Error {
			f.Traits |= problem.Unread
		}
		p.Findings = append(p.Findings, f)
	}
	for _, comment := range found.ignored {
		p.ignored[comment] = true
	}
	if !in.Source.IsOutput {
		p.Documents++
	}
	for _, reason := range found.Unchecked {
		p.countUnchecked(reason, item, in)
	}
	return nil
}

func (p *Pass) countUnchecked(reason unchecked.Reason, item *pipeline.Item[inspection], in *Input) {
	kind := uncheckedKind{reason, item.APIVersion, item.Kind}
	if in.HidesKind(item.ID) || in.Source.IsPrivate {
		kind = uncheckedKind{reason, problem.Hidden, problem.Hidden}
	}
	if p.unchecked[kind] == nil {
		p.unchecked[kind] = map[string]bool{}
	}
	identity := item.Key
	if !in.Source.IsOutput {
		identity = item.Place.String()
	}
	p.unchecked[kind][identity] = true
}

// Unchecked returns the objects that were not checked in full, by their kinds.
func (p *Pass) Unchecked() (items []unchecked.Item) {
	for kind, objects := range p.unchecked {
		what := problem.Quote(kind.kind) + " of " + problem.Quote(kind.apiVersion)
		items = append(items, unchecked.Item{Reason: kind.reason, What: what, Count: len(objects)})
	}
	return items
}

func (p *Pass) addBroken(f *problem.Problem) {
	in := p.inputs[f.File]
	if f.Rule == problem.KubectlMisreads {
		in.Scope.AddWithoutObject(f, &in.Input)
		return
	}
	f.Traits |= problem.NotYAML
	if f.Rule != problem.EmptyInput {
		f.Traits |= problem.Unread
		if !in.Source.IsOutput && !in.IsNeighbour {
			p.Documents++
		}
	}
	// In brackets, the brace of a ${VAR} ends a value.
	isAtVariable := strings.HasSuffix(f.Excerpt.Before, "$") && strings.HasPrefix(f.Excerpt.After, "{")
	if isAtVariable && !in.HasVariables && in.Role != rule.Text {
		rule.BlameVariable(f)
	}
	p.Findings = append(p.Findings, f)
}
