package rule

import (
	"cmp"
	"strings"

	"yamlsplit/internal/kube"
	"yamlsplit/internal/problem"
)

var missingNamespace = Rule{
	Name:      "missing-namespace",
	Summary:   "A Flux Kustomization applies an object that needs a namespace and has none",
	Help:      `Flux has no default namespace. Give the object one, or set "targetNamespace".`,
	AppliesTo: wholeObjects,
	inspect: func(s *subject) {
		if s.input.Tool == kube.Flux && s.IsNamed() && s.Namespace == "" && s.isSurelyNamespaced() {
			at := cmp.Or(s.Root.Get("metadata", "name"), s.Root.FirstKey())
			s.add(at.Problem("this "+problem.Printable(s.Kind)+" has no namespace, and Flux gives it none",
				`give it one, or set "namespace" in the kustomization or "targetNamespace" in the Flux Kustomization`,
			).With(problem.WhenDeployed | problem.Incomplete))
		}
	},
}

// isSurelyNamespaced is false of a custom resource whose CRD is not known. Flux's own kinds all have a namespace.
func (s *subject) isSurelyNamespaced() bool {
	isKnown := !s.IsCustom() || s.Definition != nil && s.version != nil && s.version.Location == "" ||
		strings.HasSuffix(s.Group, ".toolkit.fluxcd.io")
	return s.IsKubernetes() && isKnown && !s.IsClusterScoped(nil)
}
