package check

import (
	"slices"

	"yamlsplit/internal/problem"
)

// amongObjects is the gatherer of a rule whose findings count only in a file that holds Kubernetes objects.
type amongObjects struct {
	find       func(*subject) []*problem.Problem
	findings   []*problem.Problem
	hasObjects map[string]bool // by file
	noteObject fact            // made once, since most objects need no other
}

func onlyAmongObjects(find func(*subject) []*problem.Problem) func(*run) gatherer {
	return func(*run) gatherer {
		a := &amongObjects{find: find, hasObjects: map[string]bool{}}
		a.noteObject = func(e entry) { a.hasObjects[e.place.File] = true }
		return a
	}
}

func (a *amongObjects) gather(s *subject) fact {
	found := a.find(s)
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
		}
		a.findings = append(a.findings, found...)
	}
}

func (a *amongObjects) judge() []*problem.Problem {
	return slices.DeleteFunc(a.findings, func(p *problem.Problem) bool { return !a.hasObjects[p.File] })
}
