package rule

import (
	"cmp"
	"strings"

	"yamlsplit/internal/kube"
	"yamlsplit/internal/problem"
)

var missingNamespace = Rule{
	Name:      "missing-namespace",
	Summary:   "Flux or Argo CD applies an object that needs a namespace and has none",
	Help:      "Neither has a default namespace. Give the object one, or name one in the deployer.",
	AppliesTo: wholeObjects,
	inspect: func(s *subject) {
		var message, setting string
		switch {
		case s.Namespace != "":
			return
		case s.input.Tool == kube.Flux:
			message, setting = "Flux gives it none", `"targetNamespace" in the Flux Kustomization`
		case s.input.Tool == kube.ArgoCD && s.Kind != "Application": // an ApplicationSet gives its own to those
			message, setting = "its Application gives it none", `"destination.namespace" in the Application`
		default:
			return
		}
		if s.IsNamed() && s.isSurelyNamespaced() {
			at := cmp.Or(s.Root.Get("metadata", "name"), s.Root.FirstKey())
			s.add(at.Problem("this "+problem.Printable(s.Kind)+" has no namespace, and "+message,
				"give it one, or set "+setting).With(problem.WhenDeployed | problem.Incomplete))
		}
	},
}

// isSurelyNamespaced is false of a custom resource whose CRD is not known. Flux's own kinds all have a namespace.
func (s *subject) isSurelyNamespaced() bool {
	isKnown := !s.IsCustom() || s.Definition != nil && s.version != nil && s.version.Location == "" ||
		strings.HasSuffix(s.Group, ".toolkit.fluxcd.io")
	return s.IsKubernetes() && isKnown && !s.IsClusterScoped(nil)
}
