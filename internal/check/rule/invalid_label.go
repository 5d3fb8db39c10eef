package rule

import "yamlsplit/internal/schema"

var invalidLabel = Rule{
	Name:    "invalid-label",
	Summary: "The server would refuse a label or an annotation's key",
	Help:    "Use only the characters that the message allows. Free text belongs in an annotation's value.",
	classes: []schema.Class{schema.BadLabel},
}
