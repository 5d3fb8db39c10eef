package reference

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"yamlsplit/internal/problem"
	"yamlsplit/internal/schema"
)

// This file decides what a reference gives: nothing, or a finding about a part, an order or an object.

// judge returns the finding that a reference gives, or nil.
func (x *index) judge(u use) *problem.Problem {
	switch {
	case u.part != "":
		return x.lackingPart(u)
	case has(x.exists, u.name) && !x.isMisspeltHere(u):
		return x.madeTooLate(u)
	}
	if t := x.hashed[deployedName{u.from.in, name{kind: u.kind, name: u.name.name}}]; t != nil {
		return x.hashNotFollowed(u, t)
	}
	meant := x.typos[clusterName{u.from.in.Cluster, u.name}]
	hasNoEvidence := u.from.in.Cluster == "" && meant == "" && !has(x.isUnlisted, u.name) // loose files give none
	if hasNoEvidence || u.from.in.LacksTemplates || x.operatorMayMake(u) {
		return nil
	}
	if has(x.isUnlisted, u.name) && !has(x.exists, u.name) {
		return x.leftUnlisted(u)
	}
	if meant != "" {
		return u.warning(Misspelt, "the input has no "+u.title(), fmt.Sprintf("did you mean %q?", meant))
	}
	if u.strength == optional || u.from.in.IsPartial || x.releaseMayMake(u) {
		return nil
	}
	for _, evidence := range []func(use) string{
		x.twin, x.elsewhere, x.hashedElsewhere, x.unusedSibling, x.renamed, x.serviceWithPort, x.allOthersMade,
		x.neededByPod, x.otherSourcesMade,
	} {
		if hint := evidence(u); hint != "" {
			return x.missing(u, hint)
		}
	}
	return nil
}

// isMisspeltHere takes a reference to an object that some cluster has. Its own may have only an unused one much like
// it.
func (x *index) isMisspeltHere(u use) bool {
	meant := x.typos[clusterName{u.from.in.Cluster, u.name}]
	return meant != "" && u.from.in.isDeployed() && !has(x.isUsed, name{u.kind, u.namespace, meant})
}

func (n name) title() string { return n.kind + " " + problem.Quote(n.name) }

func (x *index) missing(u use, hint string) *problem.Problem {
	key := deployedName{u.from.in, u.name}
	if u.kind == "Namespace" && x.isReported[key] {
		return nil
	}
	x.isReported[key] = true
	message := "nothing makes the " + u.title()
	if u.namespace != "" {
		message += " in the namespace " + problem.Quote(u.namespace)
	}
	return u.warning(Missing, message, hint)
}

func (x *index) hashNotFollowed(u use, t *target) *problem.Problem {
	if u.strength != neededNow && !u.from.in.isDeployed() { // an overlay may tell kustomize of the field
		return nil
	}
	// Other values may override these.
	isOneLayer := u.namespace == "" || u.from.Kind == "ConfigMap"
	if u.strength == inValues && (isOneLayer || has(x.isUsed, t.name) || x.mentioned[t.name.name]) {
		return nil
	}
	hint := "kustomize adds the hash only within one namespace: give the generator this object's"
	if t.namespace == u.namespace || u.namespace == "" {
		hint = `kustomize does not know this field: set "disableNameSuffixHash", or list it under "configurations"`
	}
	return u.warning(Misspelt,
		fmt.Sprintf("the build has no %s, but only %s", u.title(), problem.Quote(t.name.name)), hint)
}

// mostSuggestions bounds the time spent on guessing which part was meant.
const mostSuggestions = 200

func (x *index) lackingPart(u use) *problem.Problem {
	key := clusterName{u.from.in.Cluster, u.name}
	if namesakes := x.namesakes[key]; u.strength == inValues && u.namespace == "" && len(namesakes) == 1 {
		key.name = namesakes[0].name
	}
	o := x.inCluster[key]
	if o == nil || o.isOpen {
		return nil
	}
	if _, isThere := slices.BinarySearch(o.parts, u.part); isThere {
		return nil
	}
	isNumber := kinds[u.kind].noun == "port" && u.part[0] <= '9' // one is no misspelling of another
	isRoute := u.from.Kind == "Route"
	if u.mayBePodPort && (isNumber || !isRoute) && o.mayHavePodPort(u.part, isRoute) {
		return nil
	}
	noun, hint := kinds[u.kind].noun, `add the key, or set "optional: true"`
	if u.isSubPath {
		hint = "the container would get an empty folder there; name one of its keys"
	} else if noun != "key" {
		hint = "name one of the " + u.kind + `'s "` + noun + `s"`
	}
	if x.suggestions++; !isNumber && x.suggestions <= mostSuggestions {
		isPodPort := func(part string) bool { return strings.HasPrefix(part, podPortPrefix) }
		hint = schema.SuggestFrom(u.part, slices.DeleteFunc(slices.Clone(o.parts), isPodPort), hint)
	}
	return u.warning(Broken, fmt.Sprintf("the %s has no %s %s", u.title(), noun, problem.Quote(u.part)), hint)
}

// mayHavePodPort takes a Service. If names are resolved, a number may be that of a port which it has by name.
func (o *owner) mayHavePodPort(port string, resolvesNames bool) bool {
	_, isThere := slices.BinarySearch(o.parts, podPortPrefix+port)
	firstName, _ := slices.BinarySearch(o.parts, podPortPrefix+"a")
	return isThere || resolvesNames && firstName < len(o.parts) && strings.HasPrefix(o.parts[firstName], podPortPrefix)
}

// leftUnlisted takes a reference to an object that is only in files which no kustomization lists. People apply such
// files by hand too, above all the Secrets that Flux or a secret store begins with.
func (x *index) leftUnlisted(u use) *problem.Problem {
	if u.from.in.Cluster == "" || u.strength == optional || u.from.in.IsPartial || u.kind == "Namespace" ||
		u.kind != "Secret" && x.releaseMayMake(u) {
		return nil
	}
	isForBootstrap := u.kind == "Secret" && u.from.Kind != "HelmRelease" &&
		(u.from.Group == secrets || strings.HasSuffix(u.from.Group, ".toolkit.fluxcd.io"))
	candidates := x.unlisted[name{kind: u.kind, name: u.name.name}]
	for _, t := range candidates[:min(len(candidates), mostCompared)] {
		isNear := u.from.in.Folders[filepath.Dir(t.unlistedIn)] || kinds[u.kind].group == fluxSources
		if isNear && !isForBootstrap && !t.isTemplate {
			return x.missing(u, problem.Quote(t.unlistedIn)+` has it; list that file under "resources"`)
		}
	}
	return nil
}

// mostCompared keeps the work linear.
const mostCompared = 20

// operatorMayMake reports whether some object gives the name, or a custom resource has a part of it for its own.
func (x *index) operatorMayMake(u use) bool {
	if kinds[u.kind].group == fluxSources {
		return false
	}
	isOther := func(f *Facts) bool { return f != u.from && f.Kind != u.kind }
	for i, stem := range stems(u.name.name) {
		if slices.ContainsFunc(x.mayBeMade[name{namespace: u.namespace, name: stem}], isOther) ||
			i == 0 && slices.ContainsFunc(x.mayBeMade[name{name: stem}], isOther) {
			return true
		}
	}
	isOpen := x.isOpen[name{kind: u.kind, namespace: u.namespace}] || x.isOpen[name{kind: u.kind}]
	if u.kind == "Service" && u.namespace != "" { // its clients in other namespaces name it too
		return isOpen || x.isMentionedIn[name{namespace: u.namespace, name: u.name.name}] ||
			x.isMentionedIn[name{name: u.name.name}]
	}
	return isOpen || x.mentioned[u.name.name] && isMadeByName(u.kind)
}

// isMadeByName reports whether charts and operators are told the name of such an object, and then make it.
func isMadeByName(kind string) bool {
	group := kinds[kind].group
	return group == "" && kind != "Namespace" || group == "apps" || group == "storage.k8s.io" || group == traefik ||
		group == istio
}

// releaseMayMake goes by the names that charts give their objects. A release's values name what it does not make.
func (x *index) releaseMayMake(u use) bool {
	if u.strength == inValues || u.from.Kind == "HelmRelease" || kinds[u.kind].group == fluxSources ||
		u.kind == "Namespace" {
		return false
	}
	isRelease := func(stem string) bool { return has(x.gaps.named, name{namespace: u.namespace, name: stem}) }
	return slices.ContainsFunc(stems(u.name.name), isRelease)
}
