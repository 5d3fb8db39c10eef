package rule

import (
	"yamlsplit/internal/kube"
	"yamlsplit/internal/problem"
)

// A gatherer is a rule's work on one Scope, if the rule needs more than one object.
type gatherer interface {
	// gather looks at an object, on any goroutine. It returns nil if there is nothing to keep.
	gather(s *subject) fact
	// finish is called once, when the input has ended.
	finish() []*problem.Problem
}

// A fact adds to its gatherer what gather saw. Facts are called on one goroutine, in the order
// of the input but with the custom resources last. By then the parser has moved on, so a fact holds
// plain values and problems, and never the subject or a document.Node.
type fact func(entry)

// entry is an object as a gatherer knows it once its nodes are gone.
type entry struct {
	kube.ID
	key   string
	place problem.Place
}
