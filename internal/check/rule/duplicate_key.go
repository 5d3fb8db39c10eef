package rule

import (
	"yamlsplit/internal/document"
	"yamlsplit/internal/problem"
)

var duplicateKey = Rule{
	Name:      problem.DuplicateKey,
	Summary:   "A mapping has one key twice",
	Help:      "Readers keep one of the values and drop the other. Delete one, or add a missing \"---\" line.",
	AppliesTo: anyText,
	inspect:   duplicateKeys,
}

func duplicateKeys(s *subject) {
	for _, r := range s.Deferred() {
		switch r.Kind {
		case document.Conflict:
			s.add(s.document.Problem(r.Offset, r.Message, r.Hint))
		case document.Repeat:
			s.warn(s.document.Problem(r.Offset, r.Message, r.Hint))
		default:
		}
	}
}
