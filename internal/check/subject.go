package check

import (
	"cmp"
	"slices"

	"yamlsplit/internal/document"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/schema"
)

// subject is an object under inspection. One is reused for many objects.
type subject struct {
	*kube.Object
	document *document.Document
	findings []*problem.Problem
	faultOf  map[*problem.Problem]schema.Fault // for the findings that are about a field
	// goesToServer is set for a Kubernetes object that will reach the server as
	// it is written. Only then is it held to its type.
	goesToServer bool
	walker       schema.Walker
	cluster      *Cluster
	examination

	rule    string // the one that is running
	scratch []byte
}

// take makes an object the subject, and holds it to its schema. It reports whether the rules can judge it yet.
func (s *subject) take(o *kube.Object, cluster *Cluster, inputEnded bool) (isReady bool) {
	*s = subject{Object: o, document: o.Document(), cluster: cluster, walker: s.walker, scratch: s.scratch}
	// SOPS replaces values with ciphertext, and decrypts them before they are applied.
	s.goesToServer = o.IsKubernetes() && o.Root.Get("sops", "mac").IsNull()
	if s.goesToServer {
		s.examination = cluster.examine(&s.walker, o, inputEnded)
	}
	return !s.mustWait
}

// judge returns the findings of the rules that need only this object.
func (s *subject) judge(rules []Rule) []*problem.Problem {
	s.reportFaults()
	for _, rule := range rules {
		s.rule = rule.Name
		rule.inspect(s)
	}
	return withoutRepeats(s.findings)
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

func firstKey(n document.Node) document.Node {
	for key := range n.Pairs() {
		return key
	}
	return n
}

// add records an error of the running rule.
func (s *subject) add(p *problem.Problem) {
	p.Rule = cmp.Or(p.Rule, s.rule)
	s.findings = append(s.findings, p)
}

// warn records a warning of the running rule.
func (s *subject) warn(p *problem.Problem) {
	p.Severity = problem.Warning
	s.add(p)
}
