package check

import (
	"yamlsplit/internal/document"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/problem"
)

// A gatherer is one run of a rule that needs more than one object.
type gatherer interface {
	// gather looks at an object, on any goroutine. It returns nil if there is nothing to keep.
	gather(s *subject) fact
	// judge is called once, when the input has ended.
	judge() []*problem.Problem
}

// A fact adds to its gatherer what gather saw. Facts are called in the order of
// the input, on one goroutine. By then the parser has moved on, so a fact holds
// plain values and spots, and never the subject or a document.Node.
type fact func(entry)

// entry is an object as the run knows it once its nodes are gone.
type entry struct {
	kube.ID
	key   string
	place problem.Place
}

// spot is a place at which a problem can be made later. It keeps its document's text in memory.
type spot struct {
	origin *problem.Origin
	offset int
}

func spotOf(n document.Node) spot { return spot{n.Document().Origin, n.Offset()} }

func (s spot) problem(message, hint string) *problem.Problem {
	return s.origin.Problem(s.offset, message, hint)
}
