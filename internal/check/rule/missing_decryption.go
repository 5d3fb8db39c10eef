package rule

import (
	"yamlsplit/internal/kube"
	"yamlsplit/internal/problem"
)

var missingDecryption = Rule{
	Name:      "missing-decryption",
	Summary:   "A Flux Kustomization applies an object that SOPS has encrypted, and does not decrypt",
	Help:      `Flux refuses the object. Add "decryption" to the same Kustomization: one does not inherit it.`,
	AppliesTo: wholeObjects,
	inspect: func(s *subject) {
		// An operator may decrypt a custom resource itself.
		if s.input.Tool != kube.Flux || s.input.Decrypts || !s.IsKubernetes() || s.goesToServer || s.isCustom ||
			s.Root.Get("metadata", "annotations", "kustomize.toolkit.fluxcd.io/decrypt").Is("disabled") {
			return
		}
		s.add(s.Root.Get("sops").Key().Problem("SOPS has encrypted this object, and Flux is not told to decrypt it",
			`add "decryption: {provider: sops}" to the Flux Kustomization that applies it`).With(problem.WhenDeployed))
	},
}
