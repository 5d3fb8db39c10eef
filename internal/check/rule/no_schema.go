package rule

import (
	"fmt"

	"yamlsplit/internal/problem"
	"yamlsplit/internal/schema/lifecycle"
)

var noSchema = Rule{
	Name:      "no-schema",
	Summary:   "With --require-schemas, an object's kind has no schema",
	Help:      "Its fields were not checked. Give its CRD with --crds, or its JSON Schema with --schema-location.",
	AppliesTo: wholeObjects,
	inspect:   missingSchemas,
}

// lacksSchema reports whether the object's fields went unchecked, for a reason that no other rule gives.
func (s *subject) lacksSchema() bool {
	if !s.goesToServer || s.hasSchema {
		return false
	}
	api, _ := lifecycle.Find(s.APIVersion, s.Kind)
	return !api.IsRemovedIn(s.cluster.Release) && s.unknownKind() == nil
}

func missingSchemas(s *subject) {
	if !s.cluster.RequireSchemas || !s.lacksSchema() {
		return
	}
	hint := "give its CRD with --crds, or its JSON Schema with --schema-location"
	if _, builtIn := lifecycle.Find(s.APIVersion, s.Kind); builtIn {
		hint = "use the kind's stable version, or ignore this rule here"
	}
	message := fmt.Sprintf("there is no schema for %s of %s", problem.Quote(s.Kind), problem.Quote(s.APIVersion))
	s.addUnlessVariable(s.headerProblem("kind", message, hint), s.hasVariableKind())
}
