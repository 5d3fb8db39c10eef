package rule

import (
	"cmp"
	"sync"

	"yamlsplit/internal/kube"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/repo"
	"yamlsplit/internal/schema"
)

// Scope runs the rules over objects that may refer to each other: one build's, or all that are in no build.
type Scope struct {
	cluster   *Cluster
	rules     []Rule // those that inspect
	gatherers []ruleGatherer
	ruleOf    map[schema.Class]string
}

type ruleGatherer struct {
	Rule
	gatherer
}

// Input is what the rules know of the file, stream or build that an object comes from.
type Input struct {
	Role repo.Role
	// HasVariables is set if a ${VAR} stands for a value that is not known yet. Otherwise it should be gone.
	HasVariables bool
	// Folder is the same for the files that may be applied together. It is "" for an input that stands alone.
	Folder string
	// Locate leads a place in a build's output back to its source. It is nil for other inputs.
	Locate func(problem.Place) problem.Place
}

// Finding is a problem, with what may excuse it.
type Finding struct {
	*problem.Problem
	Symptoms repo.Symptom
	// Lacking is the mapping that lacks a field, if that is the problem.
	Lacking problem.Place
}

// Inspection is what the rules made of one object. It outlives the object's nodes, and so holds none.
type Inspection struct {
	Findings []Finding
	NoSchema bool // its fields were not checked
	// HasUnknownValue is set if a variable kept one of its values from being checked.
	HasUnknownValue bool

	facts []fact
}

// NewScope returns a Scope that runs some of the rules.
func NewScope(rules []Rule, cluster *Cluster) *Scope {
	c := &Scope{cluster: cluster, ruleOf: map[schema.Class]string{}}
	for _, rule := range rules {
		for _, class := range rule.classes {
			c.ruleOf[class] = rule.Name
		}
		if rule.inspect != nil {
			c.rules = append(c.rules, rule)
		}
		if rule.gatherer != nil {
			c.gatherers = append(c.gatherers, ruleGatherer{rule, rule.gatherer()})
		}
	}
	return c
}

var subjects = sync.Pool{New: func() any { return new(subject) }}

// Inspect may be called on any goroutine. For a custom resource, the cluster must have all its CRDs by then.
// It fails only if a schema cannot be read.
func (c *Scope) Inspect(o *kube.Object, in *Input) (Inspection, error) {
	s, _ := subjects.Get().(*subject)
	defer subjects.Put(s)
	if err := s.take(o, in, c); err != nil {
		return Inspection{}, err
	}
	s.reportFaults()
	for i := range c.rules {
		if rule := &c.rules[i]; rule.AppliesTo&in.Role != 0 {
			s.rule = rule.Name
			rule.inspect(s)
		}
	}
	result := Inspection{
		Findings: withoutRepeats(s.findings), HasUnknownValue: s.hasUnknownValue,
		NoSchema: in.Role&wholeObjects != 0 && s.lacksSchema(),
	}
	for i := range c.gatherers {
		if each := &c.gatherers[i]; each.AppliesTo&in.Role != 0 {
			if found := each.gather(s); found != nil {
				result.facts = append(result.facts, found)
			}
		}
	}
	return result, nil
}

// Record gives the gatherers what they saw of an object. It is called in a fixed order, on one goroutine.
func (i Inspection) Record(id kube.ID, key string, place problem.Place) {
	for _, record := range i.facts {
		record(entry{id, key, place})
	}
}

// Finish returns the findings that needed all the objects.
func (c *Scope) Finish() (findings []Finding) {
	for _, each := range c.gatherers {
		for _, f := range each.finish() {
			f.Rule = cmp.Or(f.Rule, each.Name)
			findings = append(findings, f)
		}
	}
	return findings
}
