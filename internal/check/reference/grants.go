package reference

import (
	"cmp"
	"slices"

	"yamlsplit/internal/document"
	"yamlsplit/internal/placeholder"
	"yamlsplit/internal/problem"
)

// This file finds the references of Gateway API that cross a namespace, and that no ReferenceGrant allows.

// grant is one thing that a ReferenceGrant allows. The name that it is to may be "", for any.
type grant struct{ from, to name }

func (f *Facts) readGrants(spec document.Node) {
	const most = 10_000
	isUnknown := placeholder.HasVariableOrTemplate
	if spec.Get("from").Len()*spec.Get("to").Len() > most {
		f.unknownKinds = append(f.unknownKinds, f.Kind)
		return
	}
	for from := range spec.Get("from").Items() {
		for to := range spec.Get("to").Items() {
			g := grant{
				name{kind: from.Get("kind").Text(), namespace: from.Get("namespace").Text()},
				name{to.Get("kind").Text(), f.Namespace, to.Get("name").Text()},
			}
			if f.Namespace == "" || isUnknown(f.Namespace+g.from.namespace+g.to.name) {
				f.unknownKinds = append(f.unknownKinds, f.Kind)
			}
			f.grants = append(f.grants, g)
		}
	}
}

// referencesWithoutGrant needs the target, or another grant, in the repository. Or else a chart may bring both.
func (x *index) referencesWithoutGrant(all []*Facts) (findings []*problem.Problem) {
	isGranted, hasGrants := map[grant]bool{}, map[string]bool{}
	for _, f := range all {
		if slices.Contains(f.unknownKinds, "ReferenceGrant") {
			return nil
		}
		for _, g := range f.grants {
			isGranted[g] = true
			hasGrants[f.Namespace] = true
		}
	}
	for _, f := range all {
		if f.Group != gateways || !f.in.isDeployed() || f.in.IsOff || f.in.IsPartial {
			continue
		}
		from := name{kind: f.Kind, namespace: f.Namespace}
		for _, u := range f.uses {
			crosses := cmp.Or(u.namespace, f.Namespace) != f.Namespace && f.Namespace != "" &&
				!placeholder.HasVariableOrTemplate(f.Namespace)
			isKnown := hasGrants[u.namespace] || x.exists[u.name] && !x.gaps.inNamespace[u.namespace]
			if crosses && isKnown && u.part == "" && (u.kind == "Service" || u.kind == "Secret") &&
				!isGranted[grant{from, u.name}] && !isGranted[grant{from, name{kind: u.kind, namespace: u.namespace}}] {
				findings = append(findings, u.warning(Missing,
					"no ReferenceGrant in the namespace "+problem.Quote(u.namespace)+" allows this reference",
					"add one there, from "+f.Kind+" objects in "+problem.Quote(f.Namespace)))
			}
		}
	}
	return findings
}
