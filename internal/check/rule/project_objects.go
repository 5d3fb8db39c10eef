package rule

import (
	"cmp"
	"slices"

	"yamlsplit/internal/check/reference"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/problem"
)

// This file checks the objects of an Application against its AppProject.

// deployedObject is an Application's first object of a cluster-scoped kind, or its first in another namespace.
type deployedObject struct {
	deployedKey
	project string
	destination
	at  problem.Site
	key string
}

type deployedKey struct {
	in                     *reference.Deployment
	namespace, clusterKind string
}

func (g *projects) gatherDeployed(s *subject) fact {
	in := s.input.Deployment
	if s.input.Tool != kube.ArgoCD || in == nil || in.Deployer == nil || in.Deployer.Kind != "Application" ||
		!s.IsKubernetes() {
		return nil
	}
	spec := in.Deployer.Root.Get("spec")
	o := deployedObject{project: spec.Get("project").Text(), destination: destinationOf(spec.Get("destination"))}
	o.in = in
	switch clusterScoped, _ := s.BuiltInScope(); {
	case clusterScoped:
		o.clusterKind = s.Group + "/" + s.Kind
		o.at = s.Root.Get("kind").Site()
	case s.needsNamespace() && s.Namespace != o.destination.namespace && !s.input.hides(s.Namespace):
		o.deployedKey.namespace = s.Namespace
		o.destination.namespace = s.Namespace
		o.at = cmp.Or(s.Root.Get("metadata", "namespace"), s.Root.Get("kind")).Site()
	default:
		return nil
	}
	return func(e entry) {
		if !g.isGathered[o.deployedKey] {
			g.isGathered[o.deployedKey] = true
			o.key = e.key
			g.deployed = append(g.deployed, o)
		}
	}
}

// forbiddenObjects does not judge the project "default", which allows everything unless it is changed.
func (g *projects) forbiddenObjects() (findings []*problem.Problem) {
	for _, o := range g.deployed {
		p, lead := g.byName[o.project], "the AppProject "+problem.Quote(o.project)+" does not allow "
		allowsKind := func(glob string) bool { return g.mayMatch(glob, o.clusterKind) }
		switch {
		case p == nil || o.project == "default":
		case o.clusterKind == "" && !g.allows(p, o.destination):
			findings = append(findings,
				o.at.Warning(o.key, lead+"this namespace", `add it to the project's "destinations"`))
		case o.clusterKind != "" && len(p.clusterKinds) <= mostTried &&
			!slices.ContainsFunc(p.clusterKinds, allowsKind):
			findings = append(findings,
				o.at.Warning(o.key, lead+"this kind", `add it to the project's "clusterResourceWhitelist"`))
		}
	}
	return findings
}
