package rule

import (
	"cmp"
	"slices"

	"yamlsplit/internal/document"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/problem"
)

// subject is an object under inspection.
type subject struct {
	*kube.Object
	*Scope
	input    *Input
	document *document.Document
	// goesToServer is set for a Kubernetes object that will reach the server as
	// it is written. Only then is it checked against its type.
	goesToServer   bool
	isForOtherTool bool
	isCustom       bool
	// pod is its pod or template for pods, if that goes to the server. podLabels are as labelsOf gives them.
	pod       document.Node
	podLabels []string
	// secretEntries are those of a Secret that goes to the server.
	secretEntries []secretValue
	examination
	// astray has the names of the fields that are missing, misspelt or out of place.
	astray map[string]bool

	findings        []*problem.Problem
	hasUnknownValue bool
	variables       map[document.Node]bool // see hasVariable
	rule            string                 // the one that is running
	result          *Inspection
	shared          *workspace
}

// take makes an object the subject, and checks it against its schema.
func (s *subject) take(job Job, shared *workspace) (err error) {
	o, in := job.Object, job.Input
	isForOtherTool := o.IsForAnotherTool()
	switch {
	case in.Role == Text || isForOtherTool:
		plain := *o
		plain.ID = kube.ID{}
		o = &plain
	case o.Namespace == "" && in.Namespace != "" && o.IsKubernetes() && !o.IsClusterScoped(nil):
		placed := *o
		placed.Namespace = in.Namespace
		o = &placed
	}
	*s = subject{Object: o, Scope: job.Scope, input: in, document: o.Document(), shared: shared}
	s.isCustom = o.IsCustom()
	// SOPS replaces values with ciphertext, and decrypts them before they are applied.
	s.goesToServer = o.IsKubernetes() && !o.IsEncrypted()
	s.isForOtherTool = isForOtherTool && in.Role&wholeObjects != 0
	if s.goesToServer {
		if o.IsSecret() {
			s.secretEntries = readSecretValues(o.Root)
		}
		s.pod = o.Pod()
		s.podLabels = labelsOf(o.Namespace, s.pod.Get("metadata", "labels"))
		s.examination, err = s.cluster.examine(&shared.walker, o, s.isCustom && in.HidesKind(o.ID))
		s.faults = slices.Clone(s.faults) // the next walk would overwrite them
		s.astray = shared.walker.Astray()
	}
	return err
}

// withoutRepeats keeps one finding of a rule at a place, an error before a
// warning. Aliases bring rules back to the same text.
func withoutRepeats(findings []*problem.Problem) []*problem.Problem {
	slices.SortStableFunc(findings, func(a, b *problem.Problem) int {
		return cmp.Or(byPlace(a, b), cmp.Compare(a.Severity, b.Severity))
	})
	return slices.CompactFunc(findings, func(a, b *problem.Problem) bool { return byPlace(a, b) == 0 })
}

func byPlace(a, b *problem.Problem) int {
	return cmp.Or(a.Line-b.Line, a.Column-b.Column, cmp.Compare(a.Rule, b.Rule))
}

// warn records a warning of the running rule.
func (s *subject) warn(p *problem.Problem) {
	p.Severity = problem.Warning
	s.add(p)
}

// add records a finding of the running rule.
func (s *subject) add(f *problem.Problem) {
	f.Rule = cmp.Or(f.Rule, s.rule)
	if s.input.Role != Patch || f.Traits&problem.FineInPatch == 0 {
		s.findings = append(s.findings, f)
	}
}
