package rule

import (
	"cmp"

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
		if s.IsNamed() && s.needsNamespace() {
			at := cmp.Or(s.Root.Get("metadata", "name"), s.Root.FirstKey())
			s.add(at.Problem("this "+problem.Printable(s.Kind)+" has no namespace, and "+message,
				"give it one, or set "+setting).With(problem.WhenDeployed | problem.Incomplete))
		}
	},
}

// needsNamespace goes by a custom resource's CRD, if that is here.
func (s *subject) needsNamespace() bool {
	if s.Definition != nil && s.version != nil && s.version.Location == "" {
		return !s.Definition.ClusterScoped
	}
	return s.IsKubernetes() && s.IsSurelyNamespaced()
}
