package rule

import "yamlsplit/internal/kustomize"

var undefinedVariable = Rule{
	Name:    kustomize.UndefinedVariable,
	Summary: "Flux has no value for a variable",
	Help:    "Flux puts nothing in its place. Define it, give it a default, or write $${NAME} to keep the text.",
}
