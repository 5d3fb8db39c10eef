package rule

import (
	"fmt"

	"yamlsplit/internal/document"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/schema"
)

var unknownField = Rule{
	Name:      problem.UnknownField,
	Summary:   "A kind has no such field",
	Help:      "kubectl refuses the object. Correct the field's spelling or its indentation.",
	classes:   []schema.Class{schema.UnknownField},
	AppliesTo: anyObjects,
	inspect:   misspeltTopFields,
}

// misspeltTopFields needs no schema, since nearly every kind has these fields.
func misspeltTopFields(s *subject) {
	lacks := func(name string) bool { return s.Root.Get(name).Kind() == document.Missing }
	if !s.goesToServer || !s.isCustom || !lacks("spec") && !lacks("metadata") {
		return
	}
	for key := range s.Root.Pairs() {
		// Cilium's policies have "specs".
		if key.Is("specs") || s.version != nil && s.version.Declares(key.Text()) {
			continue
		}
		name := problem.Nearest(key.Text(), []string{"spec", "metadata"})
		if name != "" && lacks(name) {
			message := fmt.Sprintf("%s probably has no field %s", s.Kind, problem.Quote(key.Text()))
			s.warn(key.Problem(message, fmt.Sprintf("did you mean %q?", name)))
		}
	}
}
