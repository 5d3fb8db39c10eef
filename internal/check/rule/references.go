package rule

import (
	"slices"

	"yamlsplit/internal/check/reference"
	"yamlsplit/internal/problem"
)

// These rules share one gatherer. Package reference does their work.

var brokenReference = func() Rule {
	rule := referenceRule(reference.Broken,
		"An object refers to a key or a port that another object in the input lacks",
		"The pod will not start, or traffic will not arrive. Correct the name, or add the key or port.")
	rule.inspect = findUnfetchedKeys
	return rule
}()

var misspeltReference = referenceRule(reference.Misspelt,
	"An object names another that is one typo away from one in the input",
	"Unless the cluster has one of that name, the reference leads nowhere. Correct the name.")

var missingObject = referenceRule(reference.Missing,
	"An object names another that nothing makes",
	"Unless it is made by hand, the reference leads nowhere. Correct its name, kind or namespace, or add the object.")

var applyOrder = referenceRule(reference.Order,
	"Something needs what is applied only after it",
	"A first install waits for ever. Apply what it needs in an earlier hook, wave or Kustomization.")

func referenceRule(name, summary, help string) Rule {
	return Rule{
		Name: name, Summary: summary, Help: help, AppliesTo: wholeObjects, acrossScopes: true, family: "references",
		gatherer: func() gatherer {
			return &references{ports: map[*Scope]*podPorts{}, unlisted: reference.Deployment{IsUnlisted: true}}
		},
	}
}

type references struct {
	facts    []*reference.Facts
	cluster  *Cluster
	loose    reference.Deployment // of the objects that no deployment has
	unlisted reference.Deployment // of those among them that a kustomization could list

	ports      map[*Scope]*podPorts
	portsOrder []*podPorts
}

func (r *references) gather(s *subject) fact {
	in, scope := s.input.Deployment, s.Scope
	switch {
	case s.input.IsUnlisted:
		in = &r.unlisted
	case in == nil:
		in = &r.loose
	}
	o := s.Object
	if s.input.hides(s.Name) { // a finding in another build could show it, so it counts as a name that is not known
		unnamed := *o
		unnamed.Name = "${HIDDEN}"
		o = &unnamed
	}
	if s.input.hides(s.Namespace) {
		unplaced := *o
		unplaced.Namespace = ""
		o = &unplaced
	}
	facts := reference.Read(o, in)
	if facts != nil && len(s.input.Secrets) > 0 {
		facts.HideParts(s.input.hides)
	}
	addPorts := gatherPorts(s)
	if facts == nil && addPorts == nil {
		return nil
	}
	return func(e entry) {
		r.cluster = scope.cluster
		if facts != nil {
			facts.Key = e.key
			r.facts = append(r.facts, facts)
		}
		if addPorts != nil {
			addPorts(r.portsOf(scope), e)
		}
	}
}

func (r *references) portsOf(scope *Scope) *podPorts {
	if r.ports[scope] == nil {
		r.ports[scope] = &podPorts{all: &scope.cluster.pods, allServices: &scope.cluster.services}
		r.portsOrder = append(r.portsOrder, r.ports[scope])
	}
	return r.ports[scope]
}

func (r *references) finish() (findings []*problem.Problem) {
	if r.cluster == nil {
		return nil
	}
	for _, ports := range r.portsOrder {
		findings = append(findings, ports.finish()...)
	}
	return slices.Concat(findings, reference.Check(r.facts, r.cluster.Gaps))
}
