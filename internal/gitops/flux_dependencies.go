package gitops

import (
	"cmp"
	"fmt"
	"slices"

	"yamlsplit/internal/problem"
)

// MissingDependencies warns of each dependsOn of Flux's that names none of the deployers. The
// namespace of one that no deployment made does not count, since a build that did not run may give it another.
func MissingDependencies(deployers []*Object) (warnings []*problem.Problem) {
	namespaceOf := func(o *Object) string {
		if o.By == nil {
			return ""
		}
		return o.Namespace
	}
	namespaces := map[[2]string][]string{} // by kind and name
	for _, o := range deployers {
		namespaces[[2]string{o.Kind, o.Name}] = append(namespaces[[2]string{o.Kind, o.Name}], namespaceOf(o))
	}
	for _, o := range deployers {
		for dependency := range o.spec().Get("dependsOn").Items() {
			name, namespace := dependency.Get("name"), cmp.Or(dependency.Get("namespace").Text(), namespaceOf(o))
			found := namespaces[[2]string{o.Kind, name.Text()}]
			mayBeMeant := func(other string) bool { return mayBeOne(other, namespace) }
			if o.isResourceSet() || isUnknown(name.Text()) || slices.ContainsFunc(found, mayBeMeant) {
				continue
			}
			message := fmt.Sprintf("this repository has no %s %s", o.Kind, problem.Quote(name.Text()))
			hint := "Flux would wait for it for ever; correct the name, or delete the entry"
			if len(found) > 0 {
				message += " in the namespace " + problem.Quote(namespace)
				hint = "there is one in " + problem.Quote(found[0])
			}
			warnings = append(warnings, name.Problem(message, hint).Under(problem.MissingDependency, 0).AsWarning())
		}
	}
	return warnings
}

// DependencyCycles returns an error for each circle of deployments that wait for each other.
func DependencyCycles(deployments []*Deployment) (cycles []*problem.Problem) {
	type title struct{ cluster, text string }
	byTitle := map[title]*Deployment{}
	for _, d := range deployments {
		if d.Owner != nil && len(d.After) > 0 {
			byTitle[title{d.Owner.Cluster(), d.Owner.Title()}] = d
		}
	}
	isActive, isDone := map[*Deployment]bool{}, map[*Deployment]bool{}
	var visit func(d *Deployment)
	visit = func(d *Deployment) {
		isActive[d] = true
		entries := slices.Collect(d.Owner.spec().Get("dependsOn").Items())
		for i, name := range d.After {
			switch next := byTitle[title{d.Owner.Cluster(), name}]; {
			case next == nil || isDone[next] || !entries[i].Get("readyExpr").IsNull():
			case isActive[next]:
				p := entries[i].FirstKey().Problem("the "+next.Owner.Kind+" "+problem.Quote(next.Owner.Name)+
					" waits in turn for this one, so Flux applies neither", "delete one entry of the circle")
				cycles = append(cycles, p.Under(problem.ApplyOrder, 0))
			default:
				visit(next)
			}
		}
		isActive[d] = false
		isDone[d] = true
	}
	for _, d := range deployments {
		if len(d.After) > 0 && !isDone[d] && byTitle[title{d.Owner.Cluster(), d.Owner.Title()}] == d {
			visit(d)
		}
	}
	return cycles
}
