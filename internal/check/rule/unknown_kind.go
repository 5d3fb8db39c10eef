package rule

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/placeholder"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/schema/crd"
	"yamlsplit/internal/schema/lifecycle"
)

var unknownKind = Rule{
	Name:      "unknown-kind",
	Summary:   "The cluster has no such kind in this apiVersion",
	Help:      "kubectl refuses the object. Correct its kind or its apiVersion as the hint says.",
	AppliesTo: anyObjects,
	inspect:   unknownKinds,
}

func unknownKinds(s *subject) {
	p := s.unknownKind()
	if p == nil {
		s.warnOfUnlistedVersion()
		return
	}
	f := p
	// With a target, a patch may give any kind, but one that is nearly a real kind is a slip.
	if !problem.IsTypo(s.Kind, problem.Nearest(s.Kind, lifecycle.Kinds())) {
		f.Traits = problem.FineInPatch
	}
	s.addUnlessVariable(f, s.hasVariableKind())
}

func (s *subject) hasVariableKind() bool {
	return placeholder.HasVariable([]byte(s.APIVersion + " " + s.Kind))
}

// unknownKind returns a problem only if no cluster of the release, with the CRDs
// that we know, could serve the object. An unknown group may be any operator's.
func (s *subject) unknownKind() *problem.Problem {
	if s.lacksAPIVersion() {
		return s.Root.FirstKey().Problem("this "+s.Kind+" has no apiVersion", s.adviseVersion("add", s.Kind))
	}
	if !s.goesToServer || s.IsList() {
		return nil
	}
	if s.version != nil {
		return s.kindInWrongCase()
	}
	if api, builtIn := lifecycle.Find(s.APIVersion, s.Kind); builtIn {
		if api.Introduced <= s.cluster.Release {
			return nil
		}
		return s.wrongVersion(fmt.Sprintf("%s is in %s only from Kubernetes %s, and the target is %s",
			s.Kind, s.APIVersion, api.Introduced, s.cluster.Release), s.adviseVersion("use", s.Kind))
	}
	if versions := s.cluster.crds.Versions(crd.Name{Group: s.Group, Kind: s.Kind}); len(versions) > 0 {
		return s.unservedVersion(versions)
	}
	if p := s.mistakenForCustom(); p != nil {
		return p
	}
	if p := s.mistakenForBuiltIn(); p != nil {
		return p
	}
	return s.mistakenForListed()
}

// lacksAPIVersion reports whether the document is a built-in object in all but that.
func (s *subject) lacksAPIVersion() bool {
	return s.APIVersion == "" && len(lifecycle.Versions(s.Kind)) > 0 &&
		s.Root.Get("metadata").Kind() == document.Mapping
}

// headerProblem points at the apiVersion or the kind. The item of a typed List need not have them.
func (s *subject) headerProblem(field, message, hint string) *problem.Problem {
	n := cmp.Or(s.Root.Get(field), s.Root.FirstKey())
	if isTemplate(n) {
		return unrendered(n)
	}
	return n.Problem(message, hint)
}

func (s *subject) wrongVersion(message, hint string) *problem.Problem {
	return s.headerProblem("apiVersion", message, hint)
}

func (s *subject) wrongKind(hint string) *problem.Problem {
	message := fmt.Sprintf("there is no kind %s in %s", problem.Quote(s.Kind), problem.Quote(s.APIVersion))
	return s.headerProblem("kind", message, hint)
}

func (s *subject) notInVersion(hint string) *problem.Problem {
	return s.wrongVersion(fmt.Sprintf("%s is not in %s", s.Kind, problem.Quote(s.APIVersion)), hint)
}

// adviseVersion names the version of a built-in kind that the target serves.
func (s *subject) adviseVersion(verb, kind string) string {
	if best, ok := lifecycle.Best(s.Group, kind, s.cluster.Release); ok {
		return fmt.Sprintf(`%s "apiVersion: %s"`, verb, best.APIVersion)
	}
	return fmt.Sprintf("Kubernetes %s has no version of %s: delete it, or check --kubernetes-version",
		s.cluster.Release, kind)
}

func (s *subject) unservedVersion(versions []*crd.Version) *problem.Problem {
	var served []string
	for _, v := range versions {
		// A CRD that gives no schema is a fragment, which may leave other things out too.
		if s.APIVersion == s.Group+"/"+v.Name && (v.Served || !v.HasSchema()) {
			return nil
		}
		if v.Served {
			served = append(served, s.Group+"/"+v.Name)
		}
	}
	if !slices.ContainsFunc(versions, (*crd.Version).HasSchema) {
		return nil
	}
	hint := `set "served: true" on the version in the CRD`
	if len(served) > 0 {
		hint = "use " + strings.Join(slices.Compact(served), " or ")
	}
	return s.wrongVersion(fmt.Sprintf("the CRD of %s does not serve %s", s.Kind, problem.Quote(s.APIVersion)), hint)
}

// mayHaveCRDs reports whether an apiVersion is one that some CRD could define.
func (s *subject) mayHaveCRDs() bool {
	version := strings.TrimPrefix(s.APIVersion, s.Group+"/")
	return crd.IsGroupName(s.Group) && crd.IsKindName(version) && version == strings.ToLower(version)
}

// mistakenForCustom looks for a kind of the known CRDs that the object is a slip away from.
func (s *subject) mistakenForCustom() *problem.Problem {
	kinds, groups := s.cluster.crds.Neighbours(crd.Name{Group: s.Group, Kind: s.Kind})
	if kind := firstOf(kinds, func(kind string) bool { return problem.IsTypo(s.Kind, kind) }); kind != "" {
		return s.wrongKind(fmt.Sprintf("did you mean %q?", kind))
	}
	if len(kinds) > 0 && !crd.IsKindName(s.Kind) {
		return s.wrongKind("use the kind that its CRD names")
	}
	hasNoHome := !s.mayHaveCRDs() && len(lifecycle.Versions(s.Kind)) == 0
	if group := firstOf(groups, func(g string) bool { return hasNoHome || problem.IsTypo(s.Group, g) }); group != "" {
		return s.notInVersion(fmt.Sprintf("its CRD has the group %q; write that, a slash and a version", group))
	}
	return nil
}

// firstOf returns the name that comes first in the alphabet of those that suit, or "".
func firstOf(names []string, suits func(string) bool) (first string) {
	for _, name := range names {
		if (first == "" || name < first) && suits(name) {
			first = name
		}
	}
	return first
}

func (s *subject) mistakenForBuiltIn() *problem.Problem {
	// A CRD may add a kind to one of Kubernetes' groups, but only to one with a dot.
	noCRD := !s.mayHaveCRDs()
	inOurGroup := lifecycle.IsBuiltIn(s.Group)
	if inOurGroup && s.mayBeOutsideTheTable() {
		return nil
	}
	if versions := lifecycle.Versions(s.Kind); len(versions) > 0 {
		isNear := func(a lifecycle.API) bool { return problem.IsTypo(s.Group, a.Group) }
		if noCRD || inOurGroup || slices.ContainsFunc(versions, isNear) {
			return s.notInVersion(s.adviseVersion("use", s.Kind))
		}
		return nil
	}
	// A kubeconfig, or another tool's file, may say "apiVersion: v1" too.
	if !inOurGroup || s.Root.Get("metadata").Kind() != document.Mapping {
		return nil
	}
	nearest := problem.Nearest(s.Kind, lifecycle.Kinds())
	_, fitsVersion := lifecycle.Find(s.APIVersion, nearest)
	switch {
	case fitsVersion:
		return s.wrongKind(fmt.Sprintf("did you mean %q?", nearest))
	case problem.IsTypo(s.Kind, nearest):
		return s.wrongKind(fmt.Sprintf("did you mean %q? Then %s", nearest, s.adviseVersion("use", nearest)))
	case lifecycle.IsVersion(s.APIVersion) && s.cluster.Release <= lifecycle.Newest:
		return s.wrongKind("correct the kind or the apiVersion; if a CRD defines it, give that with --crds")
	}
	return nil
}

// mayBeOutsideTheTable reports whether the version may be an alpha that has come and gone, or one yet to come.
func (s *subject) mayBeOutsideTheTable() bool {
	release := s.cluster.Release
	isPrerelease := strings.Contains(s.APIVersion, "alpha") || strings.Contains(s.APIVersion, "beta")
	return release < lifecycle.Newest && strings.Contains(s.APIVersion, "/v1alpha") ||
		release > lifecycle.Newest && isPrerelease
}
