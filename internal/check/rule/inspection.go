package rule

import (
	"slices"
	"sync"

	"yamlsplit/internal/kube"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/schema"
	"yamlsplit/internal/unchecked"
)

// Job is an object to inspect.
type Job struct {
	Object *kube.Object
	Input  *Input
	Scope  *Scope
	// Result is filled in.
	Result *Inspection
}

// Inspection is what the rules made of one object. It outlives the object's nodes, and so holds none.
type Inspection struct {
	Findings []*problem.Problem
	// Unchecked is why some or all of the object was not checked.
	Unchecked []unchecked.Reason
	// Err is set, and nothing else, if a schema cannot be read.
	Err error

	facts     []fact
	namespace string // which its deployer may have given it
}

// workspace is the memory of a call of Inspect, which later calls use again.
type workspace struct {
	subjects []subject
	walker   schema.Walker
	scratch  []byte
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

// Inspect takes objects whose Scopes come from one call of NewScope. It may be called on any goroutine.
// For a custom resource, the cluster must have all its CRDs by then.
//
// Each rule sees all the objects before the next runs. The rules' code does not fit the processor's caches, so that
// is a sixth faster than one object after another.
func Inspect(jobs []Job) {
	w, _ := workspaces.Get().(*workspace)
	defer workspaces.Put(w)
	w.subjects = slices.Grow(w.subjects[:0], len(jobs))[:len(jobs)]
	defer clear(w.subjects)
	subjects := make([]*subject, 0, len(jobs))
	for i, job := range jobs {
		s := &w.subjects[i]
		job.Result.Err = s.take(job, w)
		if job.Result.Err == nil {
			s.result = job.Result
			s.reportFaults()
			subjects = append(subjects, s)
		}
	}
	if len(subjects) > 0 {
		runRules(subjects)
		gatherFacts(subjects)
	}
}

func runRules(subjects []*subject) {
	rules := subjects[0].rules
	for i := range rules {
		rule := &rules[i]
		for _, s := range subjects {
			if rule.AppliesTo&s.input.Role != 0 {
				s.rule = rule.Name
				rule.inspect(s)
			}
		}
	}
	for _, s := range subjects {
		s.result.Findings = withoutRepeats(s.findings)
		s.result.Unchecked = s.uncheckedReasons()
		s.result.namespace = s.Namespace
	}
}

func gatherFacts(subjects []*subject) {
	most := len(subjects[0].gatherers)
	room := make([]fact, most*len(subjects))
	for k, s := range subjects {
		s.result.facts = room[k*most : k*most]
	}
	for i := range most {
		for _, s := range subjects {
			if each := &s.gatherers[i]; each.AppliesTo&s.input.Role != 0 {
				if found := each.gather(s); found != nil {
					s.result.facts = append(s.result.facts, found)
				}
			}
		}
	}
}

func (s *subject) uncheckedReasons() (reasons []unchecked.Reason) {
	switch {
	case s.isForOtherTool:
		return []unchecked.Reason{unchecked.OtherTool}
	case s.input.Role&wholeObjects == 0:
	case s.IsKubernetes() && !s.goesToServer:
		return []unchecked.Reason{unchecked.EncryptedObject}
	case s.lacksSchema():
		reasons = append(reasons, unchecked.NoSchema)
	}
	if s.hasUnknownValue {
		reasons = append(reasons, unchecked.UnknownValue)
	}
	return reasons
}

// Record gives the gatherers what they saw of an object. It is called in a fixed order, on one goroutine.
func (i Inspection) Record(id kube.ID, key string, place problem.Place) {
	id.Namespace = i.namespace
	for _, record := range i.facts {
		record(entry{id, key, place})
	}
}
