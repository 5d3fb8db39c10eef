package gitops

import (
	"yamlsplit/internal/kube"
	"yamlsplit/internal/placeholder"
	"yamlsplit/internal/problem"
)

// Rivals warns of each HelmRelease or Flux Kustomization that two Kustomizations make, from different folders. Each
// overwrites the other's. That happens when a folder is copied and a name in it stays.
func Rivals(deployments []*Deployment) (warnings []*problem.Problem) {
	type identity struct {
		grandparent *Deployment // only what one Kustomization leads to is surely in one cluster
		title       string
	}
	first := map[identity]*Deployment{}
	for _, d := range deployments {
		parent := d.Parent()
		if parent == nil || parent.Tool != kube.Flux || parent.Parent() == nil || d.Owner.Namespace == "" ||
			placeholder.HasVariableOrTemplate(d.Owner.Title()) || !parent.Owner.spec().Get("kubeConfig").IsNull() {
			continue
		}
		key := identity{parent.Parent(), d.Owner.Title()}
		other := first[key]
		switch {
		case other == nil:
			first[key] = d
		case other.Parent().Owner.Title() != parent.Owner.Title() && other.Parent().Folder != parent.Folder:
			p := d.Owner.Root.Get("metadata", "name").Problem(
				"the Kustomizations "+problem.Quote(other.Parent().Owner.Name)+" and "+problem.Quote(parent.Owner.Name)+
					" both make this "+d.Owner.Kind,
				"each overwrites the other's; rename one")
			warnings = append(warnings, p.Under(problem.DuplicateResource, 0).AsWarning())
		}
	}
	return warnings
}
