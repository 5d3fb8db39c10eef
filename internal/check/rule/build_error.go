package rule

import "yamlsplit/internal/kustomize"

var buildError = Rule{
	Name:    kustomize.BuildError,
	Summary: "kustomize or Flux cannot build a folder",
	Help:    "Nothing in the folder can be deployed. Correct the line shown, as the hint says.",
}
