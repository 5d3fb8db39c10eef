package check

import (
	"fmt"
	"slices"
	"sync"

	"yamlsplit/internal/document"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/pipeline"
	"yamlsplit/internal/problem"
)

// Result is what a run found, in the order of the input.
type Result struct {
	Findings  []*problem.Problem
	Documents int
}

// Run checks every document of the input. Its error is never about the YAML: that makes findings.
func Run(in *pipeline.Options, disabled []string) (Result, error) {
	if err := checkRuleNames(disabled); err != nil {
		return Result{}, fmt.Errorf("--disable: %w", err)
	}
	rules := slices.DeleteFunc(Rules(), func(r Rule) bool { return r.inspect == nil || slices.Contains(disabled, r.Name) })
	subjects := sync.Pool{New: func() any { return new(subject) }}
	var c collector
	err := pipeline.Run(in, &pipeline.Stage[verdict]{
		NeedsInput: true,
		Work: func(dst []byte, o *kube.Object) ([]byte, verdict, error) {
			s, _ := subjects.Get().(*subject)
			defer subjects.Put(s)
			v, err := s.judge(o, rules)
			return dst, v, err
		},
		Emit:   c.add,
		Broken: c.addBroken,
	})
	c.endFile()
	// The pipeline, the collector and other rules can still report under a disabled name.
	c.Findings = slices.DeleteFunc(c.Findings, func(p *problem.Problem) bool { return slices.Contains(disabled, p.Rule) })
	return c.Result, err
}

// verdict is what the rules made of one object, and what the run needs to compare it with others.
type verdict struct {
	findings []*problem.Problem
	// amongObjects count only if the file turns out to hold Kubernetes objects.
	amongObjects []*problem.Problem

	digest     uint64
	document   *document.Document
	offset     int
	mayBeTwice bool // an ignore comment allows its key to be used again
}

// collector gathers verdicts in order, and finds what takes more than one object to see.
type collector struct {
	Result
	keys pipeline.Register

	file         string
	fileStart    int // where the file's findings begin
	hasObjects   bool
	amongObjects []*problem.Problem
}

func (c *collector) addBroken(p *problem.Problem) {
	c.enter(p.File)
	if p.Rule != problem.EmptyInput {
		c.Documents++
	}
	c.Findings = append(c.Findings, p)
}

func (c *collector) add(item *pipeline.Item[verdict]) error {
	c.enter(item.Place.File)
	c.Documents++
	c.hasObjects = c.hasObjects || item.IsKubernetes()
	v := &item.Value
	if p := c.duplicate(item); p != nil {
		v.findings = append(v.findings, p)
	}
	for _, p := range slices.Concat(v.findings, v.amongObjects) {
		p.Key = item.Key
	}
	c.Findings, c.amongObjects = append(c.Findings, v.findings...), append(c.amongObjects, v.amongObjects...)
	return nil
}

func (c *collector) duplicate(item *pipeline.Item[verdict]) *problem.Problem {
	if !item.IsKubernetes() || !item.IsNamed() || item.Generated {
		return nil
	}
	v := &item.Value
	earlier := c.keys.Add(item.Key, item.Place, v.digest)
	if earlier == nil || v.mayBeTwice {
		return nil
	}
	p := v.document.Problem(v.offset, fmt.Sprintf("%s is also at %s, with different content", item.Key, earlier.Place),
		"delete or rename one of the two: the later would replace the earlier")
	if p.Rule = duplicateResource; earlier.Identical {
		p.Severity, p.Hint = problem.Warning, "delete one of the two"
		p.Message = fmt.Sprintf("%s is also at %s, with the same content", item.Key, earlier.Place)
	}
	return p
}

func (c *collector) enter(file string) {
	if file != c.file {
		c.endFile()
		c.file = file
	}
}

func (c *collector) endFile() {
	if c.hasObjects {
		c.Findings = append(c.Findings, c.amongObjects...)
	}
	slices.SortStableFunc(c.Findings[c.fileStart:], byPlace)
	c.fileStart, c.hasObjects, c.amongObjects = len(c.Findings), false, nil
}
