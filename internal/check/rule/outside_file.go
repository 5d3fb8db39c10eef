package rule

import "yamlsplit/internal/problem"

var outsideFile = Rule{
	Name:    problem.OutsideFile,
	Summary: "A build reads a file outside its kustomization's folder, or outside the repository",
	Help:    "By default, only Flux allows the first. Move the file, or list a folder that has a kustomization.",
}
