package rule

import "yamlsplit/internal/problem"

var missingFile = Rule{
	Name:    problem.MissingFile,
	Summary: "A kustomization lists a path that does not exist",
	Help:    "kustomize cannot build the folder. Correct the path, or add the file.",
}
