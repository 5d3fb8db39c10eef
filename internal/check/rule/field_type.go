package rule

import (
	"yamlsplit/internal/problem"
	"yamlsplit/internal/schema"
)

var fieldType = Rule{
	Name:    problem.FieldType,
	Summary: "A field has the wrong type",
	Help:    "The server cannot decode the object. Write the value as the type that the message names.",
	classes: []schema.Class{schema.WrongType},
}
