package rule

import (
	"yamlsplit/internal/problem"
	"yamlsplit/internal/schema"
)

var unknownField = Rule{
	Name:    problem.UnknownField,
	Summary: "A kind has no such field",
	Help:    "kubectl refuses the object. Correct the field's spelling or its indentation.",
	classes: []schema.Class{schema.UnknownField},
}
