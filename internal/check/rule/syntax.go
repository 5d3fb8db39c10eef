package rule

import "yamlsplit/internal/problem"

var syntax = Rule{
	Name:    problem.Syntax,
	Summary: "A document is not valid YAML or JSON",
	Help:    "No tool can read the document. Correct the text at the place shown.",
}
