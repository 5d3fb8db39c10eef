package rule

import "yamlsplit/internal/problem"

var missingDependency = Rule{
	Name:    problem.MissingDependency,
	Summary: "A dependsOn names nothing in this repository",
	Help:    "Flux waits for it for ever. Correct the name, or delete the entry.",
}
