package terraform

import (
	"cmp"
	"fmt"
	"slices"

	"yamlsplit/internal/check/inspect"
	"yamlsplit/internal/check/rule"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/naming"
	"yamlsplit/internal/pipeline"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/schema/lifecycle"
)

// needlessRules are about what kubectl does with a file's text, or about what the conversion itself refuses.
var needlessRules = []string{"kubectl-misreads", "not-kubernetes", "duplicate-resource"}

// InMemory reads the sources, so that the conversion and Check see the same text. The results are no files:
// Terraform applies each as it stands, so none may be taken for a patch or a chart's template.
func InMemory(sources []pipeline.Source) ([]pipeline.Source, error) {
	room := maxInputSize
	read := make([]pipeline.Source, len(sources))
	for i, source := range sources {
		text, err := source.Read(room + 1)
		if err != nil {
			return nil, err
		}
		room -= len(text)
		if room < 0 {
			return nil, inputTooLarge(source.Name)
		}
		read[i] = pipeline.FromText(source.Name, text)
	}
	return read, nil
}

// Check runs check's rules over the objects that Terraform will apply. The sources must be InMemory.
// An error that depends on a release which is not known becomes a warning.
func (t Options) Check(in *pipeline.Options) ([]*problem.Problem, error) {
	findings, err := t.checkFor(cmp.Or(t.Release, lifecycle.Newest), in)
	if err != nil || !slices.ContainsFunc(findings, isError) {
		return findings, err
	}
	if t.Release == 0 {
		onOldest, err := t.checkFor(lifecycle.Oldest, in)
		keepSharedErrors(findings, onOldest)
		return findings, err
	}
	for _, p := range findings {
		if t.Release > lifecycle.Newest && (p.Rule == "unknown-field" || p.Rule == "unknown-kind") {
			p.Severity = problem.Warning
			p.Message += fmt.Sprintf(", unless that is newer than Kubernetes %s", lifecycle.Newest)
		}
	}
	return findings, nil
}

func isError(p *problem.Problem) bool { return p.Severity == problem.Error }

// keepSharedErrors lowers to a warning each error that is not among the others too.
func keepSharedErrors(findings, others []*problem.Problem) {
	type finding struct {
		problem.Place
		rule string
	}
	shared := map[finding]bool{}
	for _, p := range others {
		if isError(p) && p.Rule != "removed-api" { // an API may be served only between the two releases
			shared[finding{p.Place, p.Rule}] = true
		}
	}
	for _, p := range findings {
		if !shared[finding{p.Place, p.Rule}] {
			p.Severity = problem.Warning
		}
	}
}

// KnownRules returns an error if a name is not that of a rule.
func KnownRules(names []string) error { return rule.Known(names) }

func (t Options) checkFor(release lifecycle.Release, in *pipeline.Options) ([]*problem.Problem, error) {
	own := *in
	own.Editor = in.Editor.Fresh()
	own.Keyer = naming.Keyer{}
	own.AllowEmpty = true
	own.CreateNamespace = false
	own.SortByKind = false
	own.Warn = func(*problem.Problem) {} // the conversion has given these
	own.Prepare = func(o *kube.Object) bool {
		return (in.Prepare == nil || in.Prepare(o)) && (t.KeepHooks || idleHook(o) == "")
	}
	findings, err := inspect.Streams(&own, rule.NewCluster(release), slices.Concat(needlessRules, t.Disabled))
	for i, p := range findings {
		findings[i] = p.Redacted()
	}
	// The warning is about the annotation of kubectl's client-side apply.
	return slices.DeleteFunc(findings, func(p *problem.Problem) bool {
		return p.Rule == problem.TooLarge && !isError(p)
	}), err
}
