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
