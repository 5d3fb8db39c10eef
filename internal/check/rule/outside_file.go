package rule

import "yamlsplit/internal/kustomize"

var outsideFile = Rule{
	Name:    kustomize.OutsideFile,
	Summary: "A kustomization reads a file outside its folder",
	Help:    "By default, only Flux allows that. Move the file, or list a folder that has a kustomization.",
}
