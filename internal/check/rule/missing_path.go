package rule

import "yamlsplit/internal/kustomize"

var missingPath = Rule{
	Name:    kustomize.MissingPath,
	Summary: "Flux or Argo CD deploys a path that this repository lacks",
	Help:    "Nothing is deployed from it. Correct the path, or add the folder.",
}
