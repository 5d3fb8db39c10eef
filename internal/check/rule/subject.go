package rule

import (
	"cmp"
	"slices"

	"yamlsplit/internal/document"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/repo"
	"yamlsplit/internal/schema"
)

// subject is an object under inspection. One is reused for many objects.
type subject struct {
	*kube.Object
	*Scope
	input    *Input
	document *document.Document
	// goesToServer is set for a Kubernetes object that will reach the server as
	// it is written. Only then is it held to its type.
	goesToServer bool
	walker       schema.Walker
	examination

	findings        []Finding
	hasUnknownValue bool
	variables       map[document.Node]bool // see hasVariable
	sources         []podSource            // see podSources
	rule            string                 // the one that is running
	scratch         []byte
}

// take makes an object the subject, and holds it to its schema.
func (s *subject) take(o *kube.Object, in *Input, scope *Scope) (err error) {
	if in.Role == repo.Text || repo.IsForAnotherTool(o) {
		plain := *o
		plain.ID = kube.ID{}
		o = &plain
	}
	*s = subject{Object: o, Scope: scope, input: in, document: o.Document(), walker: s.walker, scratch: s.scratch}
	// SOPS replaces values with ciphertext, and decrypts them before they are applied.
	s.goesToServer = o.IsKubernetes() && o.Root.Get("sops", "mac").IsNull()
	if s.goesToServer {
		s.examination, err = s.cluster.examine(&s.walker, o)
	}
	return err
}

// withoutRepeats keeps one finding of a rule at a place, an error before a
// warning. Aliases bring rules back to the same text.
func withoutRepeats(findings []Finding) []Finding {
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(byPlace(a, b), cmp.Compare(a.Severity, b.Severity))
	})
	return slices.CompactFunc(findings, func(a, b Finding) bool { return byPlace(a, b) == 0 })
}

func byPlace(a, b Finding) int {
	return cmp.Or(a.Line-b.Line, a.Column-b.Column, cmp.Compare(a.Rule, b.Rule))
}

// add records an error of the running rule.
func (s *subject) add(p *problem.Problem) { s.addFinding(Finding{Problem: p}) }

// warn records a warning of the running rule.
func (s *subject) warn(p *problem.Problem) {
	p.Severity = problem.Warning
	s.add(p)
}

func (s *subject) addFinding(f Finding) {
	f.Rule = cmp.Or(f.Rule, s.rule)
	if s.input.Role != repo.Patch || f.Symptoms&repo.FineInPatch == 0 {
		s.findings = append(s.findings, f)
	}
}
