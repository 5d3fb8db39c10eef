package rule

import "yamlsplit/internal/kustomize"

var missingDependency = Rule{
	Name:    kustomize.MissingDependency,
	Summary: "A dependsOn names nothing in this repository",
	Help:    "Flux waits for it for ever. Correct the name, or delete the entry.",
}
