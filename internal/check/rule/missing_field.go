package rule

import "yamlsplit/internal/schema"

var missingField = Rule{
	Name:    "missing-field",
	Summary: "An object lacks a field that it needs, or a part that it refers to",
	Help:    "The server refuses the object. Add what the message names.",
	classes: []schema.Class{schema.Missing},
}
