package rule

import "yamlsplit/internal/problem"

var missingPath = Rule{
	Name:    problem.MissingPath,
	Summary: "Flux or Argo CD deploys a path that this repository lacks",
	Help:    "Nothing is deployed from it. Correct the path, or add the folder.",
}
