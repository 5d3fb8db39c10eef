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
	"yamlsplit/internal/repo"
)

// Options is what the user asks of a run.
type Options struct {
	Cluster    *Cluster
	Disabled   []string
	DisabledIn []PathRules
	// Tree is the one whose Skip the inputs were found with, if any.
	Tree *repo.Tree
}

// PathRules names rules for some files.
type PathRules struct {
	Paths repo.Globs
	Rules []string
}

// Result is what a run found, in the order of the input.
type Result struct {
	Findings  []*problem.Problem
	Documents int
	NoSchema  int // the objects whose fields were not checked, for want of a CRD
	Skipped   []repo.Skipped
}

// run is the state of one check. Only judge is called on other goroutines, and it must not use the tree.
type run struct {
	Options
	files     map[string]pipeline.Source // the inputs that are not piped in
	fileNames []string

	rules     []Rule
	gatherers []namedGatherer
	subjects  sync.Pool

	findings  []finding
	documents map[string]int // by input
	noSchema  int
	waiting   []*waiting
	ignored   map[ignore]bool
	inline    []pipeline.Source // the patches that stand as text inside other documents
}

type namedGatherer struct {
	gatherer
	rule string
}

// finding is a problem, with what decides whether it counts.
type finding struct {
	*problem.Problem
	object kube.ID
	flaw   *flaw // nil unless it is about a field, in a file
	// isUnread is set if some text was not checked because of it.
	isUnread bool
	isInline bool
}

// verdict is what the rules made of one object. It outlives the object's nodes, and so holds none.
type verdict struct {
	findings []finding
	facts    []fact
	ignored  []ignore
	inline   [][]byte
	noSchema bool
	waiting  *waiting // in place of the findings
}

// Run checks every document of the input. Its error is never about the YAML: that makes findings.
func Run(in *pipeline.Options, options Options) (Result, error) {
	if err := KnownRules(options.Disabled); err != nil {
		return Result{}, fmt.Errorf("--disable: %w", err)
	}
	if options.Tree == nil {
		options.Tree = repo.New(&pipeline.Finder{}, nil)
	}
	own := *in
	own.Sources = eachFileOnce(options.Tree, in.Sources)
	// A commit may touch only files that are skipped.
	own.AllowEmpty = in.AllowEmpty || slices.ContainsFunc(options.Tree.Skipped, func(s repo.Skipped) bool {
		return s.IsNamed
	})
	r, err := read(own, options)
	if err == nil {
		err = r.readAgain(own)
	}
	result := Result{Findings: r.settle(), NoSchema: r.noSchema}
	result.Skipped = options.Tree.Skipped // settle adds to it
	for _, count := range r.documents {
		result.Documents += count
	}
	sortFindings(result.Findings, own.Sources)
	return result, err
}

func eachFileOnce(tree *repo.Tree, sources []pipeline.Source) (distinct []pipeline.Source) {
	seen := map[string]bool{}
	for _, source := range sources {
		if source.IsFile() {
			path := tree.Resolve(source.Name)
			if seen[path] {
				continue
			}
			seen[path] = true
		}
		distinct = append(distinct, source)
	}
	return distinct
}

// read runs the rules over the sources.
func read(in pipeline.Options, options Options) (*run, error) {
	r := newRun(in.Sources, options)
	err := pipeline.Run(&in, &pipeline.Stage[verdict]{
		NeedsInput: true, Define: r.Cluster.define, Work: r.judge, Emit: r.add, Broken: r.addBroken,
	})
	r.judgeWaiting()
	for _, each := range r.gatherers {
		for _, p := range each.judge() {
			p.Rule = cmp.Or(p.Rule, each.rule)
			r.findings = append(r.findings, finding{Problem: p})
		}
	}
	return r, err
}

func newRun(sources []pipeline.Source, options Options) *run {
	r := &run{
		Options: options, files: map[string]pipeline.Source{},
		documents: map[string]int{}, ignored: map[ignore]bool{},
	}
	r.subjects.New = func() any { return new(subject) }
	for _, source := range sources {
		if source.IsFile() {
			r.files[source.Name] = source
			r.fileNames = append(r.fileNames, source.Name)
		}
	}
	for _, rule := range Rules() {
		// A key that is repeated with another value hides a value, and so is always looked for.
		if slices.Contains(r.Disabled, rule.Name) && rule.Name != problem.DuplicateKey {
			continue
		}
		if rule.inspect != nil {
			r.rules = append(r.rules, rule)
		}
		if rule.gatherer != nil {
			r.gatherers = append(r.gatherers, namedGatherer{rule.gatherer(r), rule.Name})
		}
	}
	return r
}

func (r *run) isFile(name string) bool {
	_, isFile := r.files[name]
	return isFile
}

func (r *run) judge(dst []byte, o *kube.Object) ([]byte, verdict, error) {
	ignored, err := ignoreComments(o)
	if err != nil {
		return dst, verdict{}, err
	}
	v := verdict{ignored: ignored, facts: make([]fact, 0, len(r.gatherers))}
	if repo.IsForAnotherTool(o) {
		plain := *o
		plain.ID = kube.ID{}
		o = &plain
	}
	s, _ := r.subjects.Get().(*subject)
	defer r.subjects.Put(s)
	if isReady := s.take(o, r.Cluster, false); isReady {
		r.inspect(s, &v)
	} else {
		v.waiting = keepWaiting(o)
	}
	for _, each := range r.gatherers {
		if found := each.gather(s); found != nil {
			v.facts = append(v.facts, found)
		}
	}
	if r.isFile(o.Document().File) {
		v.inline = inlinePatches(o)
	}
	return dst, v, nil
}

// inspect runs the rules that need only the subject.
func (r *run) inspect(s *subject, v *verdict) {
	v.noSchema = s.lacksSchema()
	v.findings = s.describe(s.judge(r.rules), r.isFile(s.document.File))
}

func (r *run) addFindings(v verdict, id kube.ID, key string) {
	if v.noSchema {
		r.noSchema++
	}
	for _, f := range v.findings {
		f.Key = key
		f.object = id
		f.isUnread = f.Rule == problem.DuplicateKey && f.Severity == problem.Error
		r.findings = append(r.findings, f)
	}
}

func (r *run) add(item *pipeline.Item[verdict]) error {
	r.documents[item.Place.File]++
	v := item.Value
	r.addFindings(v, item.ID, item.Key)
	if v.waiting != nil {
		v.waiting.key = item.Key
		r.waiting = append(r.waiting, v.waiting)
	}
	for _, comment := range v.ignored {
		r.ignored[comment] = true
	}
	for _, record := range v.facts {
		record(entry{item.ID, item.Key, item.Place})
	}
	for _, text := range v.inline {
		r.inline = append(r.inline, r.files[item.Place.File].WithText(text))
	}
	return nil
}

func (r *run) addBroken(p *problem.Problem) {
	isDocument := p.Rule != problem.EmptyInput
	if isDocument {
		r.documents[p.File]++
	}
	// In brackets, the brace of a ${VAR} ends a value.
	if !r.isFile(p.File) && strings.HasSuffix(p.Excerpt.Before, "$") && strings.HasPrefix(p.Excerpt.After, "{") {
		blameVariable(p)
	}
	r.findings = append(r.findings, finding{Problem: p, isUnread: isDocument})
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
