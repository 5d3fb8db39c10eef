package rule

import (
	"slices"
	"sync/atomic"

	"yamlsplit/internal/problem"
)

// mostInFile bounds a rule's findings in one file, which may be millions of documents of another kind.
const mostInFile = 10_000

// amongObjects is the gatherer of a rule whose findings count only in a file that holds Kubernetes objects.
type amongObjects struct {
	find       func(*subject) []*problem.Problem
	findings   []*problem.Problem
	hasObjects map[string]bool // by file
	noteObject fact            // made once, since most objects need no other
	counts     map[string]int  // of the findings, by file
	// full is the last file that reached mostInFile. What is yet to be gathered of it would be dropped.
	full atomic.Pointer[string]
}

func onlyAmongObjects(find func(*subject) []*problem.Problem) func() gatherer {
	return func() gatherer {
		a := &amongObjects{find: find, hasObjects: map[string]bool{}, counts: map[string]int{}}
		a.noteObject = func(e entry) { a.hasObjects[e.place.File] = true }
		return a
	}
}

func (a *amongObjects) gather(s *subject) fact {
	var found []*problem.Problem
	if full := a.full.Load(); full == nil || *full != s.document.File {
		found = a.find(s)
	}
	isObject := s.IsKubernetes()
	switch {
	case len(found) > 0:
	case isObject:
		return a.noteObject
	default:
		return nil
	}
	return func(e entry) {
		if isObject {
			a.noteObject(e)
		}
		for _, p := range found {
			p.Key = e.key
			a.keep(p)
		}
	}
}

// AddWithoutObject takes a problem in a stretch of a file that holds no object, for the rule that it names.
func (c *Scope) AddWithoutObject(p *problem.Problem, in *Input) {
	for _, each := range c.gatherers {
		if among, ok := each.gatherer.(*amongObjects); ok && each.Name == p.Rule && each.AppliesTo&in.Role != 0 {
			among.keep(p)
		}
	}
}

func (a *amongObjects) keep(p *problem.Problem) {
	if a.counts[p.File] == mostInFile {
		a.full.Store(&p.File)
		return
	}
	a.counts[p.File]++
	a.findings = append(a.findings, p)
}

func (a *amongObjects) finish() []*problem.Problem {
	return slices.DeleteFunc(a.findings, func(p *problem.Problem) bool { return !a.hasObjects[p.File] })
}
