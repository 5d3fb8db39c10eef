package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"yamlsplit/internal/kube"
	"yamlsplit/internal/pipeline"
	"yamlsplit/internal/problem"
)

// Result is what a run found, in the order of the input.
type Result struct {
	Findings  []*problem.Problem
	Documents int
	NoSchema  int // the objects whose fields were not checked, for want of a CRD
}

// run is the state of one check. Only work is called on other goroutines.
type run struct {
	Result
	cluster   *Cluster
	rules     []Rule
	gatherers []namedGatherer
	subjects  sync.Pool
	disabled  []string
	ignored   map[ignore]bool
}

type namedGatherer struct {
	gatherer
	rule string
}

// verdict is what the rules made of one object. It outlives the object's nodes, and so holds none.
type verdict struct {
	findings []*problem.Problem
	facts    []fact
	ignored  []ignore
	noSchema bool
}

// Run checks every document of the input. Its error is never about the YAML: that makes findings.
func Run(in *pipeline.Options, cluster *Cluster, disabled []string) (Result, error) {
	if err := checkRuleNames(disabled); err != nil {
		return Result{}, fmt.Errorf("--disable: %w", err)
	}
	r := newRun(disabled)
	r.cluster = cluster
	err := pipeline.Run(in, &pipeline.Stage[verdict]{
		NeedsInput: true, Define: cluster.define, Work: r.work, Resume: r.resume, Emit: r.add, Broken: r.addBroken,
	})
	r.endInput()
	sortFindings(r.Findings, in.Sources)
	return r.Result, err
}

func newRun(disabled []string) *run {
	r := &run{disabled: disabled, ignored: map[ignore]bool{}}
	r.subjects.New = func() any { return new(subject) }
	for _, rule := range Rules() {
		if slices.Contains(disabled, rule.Name) && rule.Name != problem.DuplicateKey {
			continue
		}
		if rule.inspect != nil {
			r.rules = append(r.rules, rule)
		}
		if rule.gatherer != nil {
			r.gatherers = append(r.gatherers, namedGatherer{rule.gatherer(), rule.Name})
		}
	}
	return r
}

func (r *run) work(dst []byte, o *kube.Object) ([]byte, verdict, error) {
	return r.judge(dst, o, false)
}

func (r *run) resume(dst []byte, o *kube.Object) ([]byte, verdict, error) {
	return r.judge(dst, o, true)
}

func (r *run) judge(dst []byte, o *kube.Object, inputEnded bool) ([]byte, verdict, error) {
	ignored, err := ignoreComments(o)
	if err != nil {
		return dst, verdict{}, err
	}
	s, _ := r.subjects.Get().(*subject)
	defer r.subjects.Put(s)
	if err := s.take(o, r.cluster, inputEnded); err != nil {
		return dst, verdict{}, err
	}
	v := verdict{findings: s.judge(r.rules), facts: make([]fact, 0, len(r.gatherers)), ignored: ignored}
	v.noSchema = s.lacksSchema()
	for _, each := range r.gatherers {
		if found := each.gather(s); found != nil {
			v.facts = append(v.facts, found)
		}
	}
	return dst, v, nil
}

func (r *run) add(item *pipeline.Item[verdict]) error {
	r.Documents++
	v := item.Value
	if v.noSchema {
		r.NoSchema++
	}
	for _, comment := range v.ignored {
		r.ignored[comment] = true
	}
	for _, p := range v.findings {
		p.Key = item.Key
		if p.Rule == problem.DuplicateKey && p.Severity == problem.Error {
			r.reportUnread(p, "--duplicate-keys last accepts it")
		} else {
			r.report(p)
		}
	}
	for _, record := range v.facts {
		record(entry{item.ID, item.Key, item.Place})
	}
	return nil
}

func (r *run) addBroken(p *problem.Problem) {
	if p.Rule == problem.EmptyInput {
		r.report(p)
		return
	}
	r.Documents++
	r.reportUnread(p, "--ignore-path leaves a file out")
}

func (r *run) endInput() {
	for _, each := range r.gatherers {
		for _, p := range each.judge() {
			p.Rule = cmp.Or(p.Rule, each.rule)
			r.report(p)
		}
	}
}

func (r *run) report(p *problem.Problem) {
	if !r.isOff(p) {
		r.Findings = append(r.Findings, p)
	}
}

// reportUnread reports a fault that kept some text from being checked. Were it turned off, that text would pass unseen.
func (r *run) reportUnread(p *problem.Problem, wayOut string) {
	if r.isOff(p) {
		note := "this cannot be turned off, since part of the input was not read; " + wayOut
		p.Hint = strings.TrimPrefix(p.Hint+"; "+note, "; ")
	}
	r.Findings = append(r.Findings, p)
}

func (r *run) isOff(p *problem.Problem) bool {
	return slices.Contains(r.disabled, p.Rule) || r.ignored[ignore{p.File, p.Line, p.Rule}]
}

func sortFindings(findings []*problem.Problem, sources []pipeline.Source) {
	order := map[string]int{}
	for i, source := range slices.Backward(sources) {
		order[source.Name] = i
	}
	slices.SortStableFunc(findings, func(a, b *problem.Problem) int {
		return cmp.Or(order[a.File]-order[b.File], byPlace(a, b))
	})
}
