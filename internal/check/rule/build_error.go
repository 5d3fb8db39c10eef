package rule

import "yamlsplit/internal/problem"

var buildError = Rule{
	Name:    problem.BuildError,
	Summary: "kustomize, Flux or Argo CD cannot build a deployment",
	Help:    "Nothing of it can be deployed. Correct the line shown, as the hint says.",
}
