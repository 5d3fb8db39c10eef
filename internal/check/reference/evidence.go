package reference

import (
	"fmt"
	"slices"
	"strings"

	"yamlsplit/internal/kube"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/schema"
)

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
	if x.operatorMayMake(u) {
		return nil
	}
	if meant := x.typos[clusterName{u.from.in.Cluster, u.name}]; meant != "" {
		return u.warning(Misspelt, "the input has no "+u.title(), fmt.Sprintf("did you mean %q?", meant))
	}
	if u.strength == optional || u.from.in.IsPartial || x.releaseMayMake(u) {
		return nil
	}
	for _, evidence := range []func(use) string{x.twin, x.elsewhere, x.unusedSibling, x.allOthersMade} {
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
	if u.strength == inValues && (u.namespace == "" || has(x.isUsed, t.name) || x.mentioned[t.name.name]) {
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
	noun, hint := kinds[u.kind].noun, `add the key, or set "optional: true"`
	if u.isSubPath {
		hint = "the container would get an empty folder there; name one of its keys"
	} else if noun != "key" {
		hint = "name one of the " + u.kind + `'s "` + noun + `s"`
	}
	isNumber := noun == "port" && u.part[0] <= '9' // one is no misspelling of another
	if x.suggestions++; !isNumber && x.suggestions <= mostSuggestions {
		hint = schema.SuggestFrom(u.part, o.parts, hint)
	}
	return u.warning(Broken, fmt.Sprintf("the %s has no %s %s", u.title(), noun, problem.Quote(u.part)), hint)
}

// operatorMayMake reports whether some object gives the name, or a custom resource has a part of it for its own.
func (x *index) operatorMayMake(u use) bool {
	if kinds[u.kind].group == fluxSources {
		return false
	}
	isOther := func(f *Facts) bool { return f != u.from }
	for i, stem := range stems(u.name.name) {
		if slices.ContainsFunc(x.mayBeMade[name{namespace: u.namespace, name: stem}], isOther) ||
			i == 0 && slices.ContainsFunc(x.mayBeMade[name{name: stem}], isOther) {
			return true
		}
	}
	isOpen := x.isOpen[name{kind: u.kind, namespace: u.namespace}] || x.isOpen[name{kind: u.kind}]
	return isOpen || x.mentioned[u.name.name] && kinds[u.kind].group == "" && u.kind != "Namespace"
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

// The evidence. Each function returns a hint, or "" if it has none.

func (x *index) twin(u use) string {
	for kind := range strings.FieldsSeq(kinds[u.kind].twins) {
		twin := name{kind, u.namespace, u.name.name}
		if kinds[kind].isClusterScoped || kinds[u.kind].isClusterScoped {
			twin.namespace = ""
		}
		if x.inCluster[clusterName{u.from.in.Cluster, twin}] != nil && u.from.in.Cluster != "" ||
			twin.namespace == "" && len(x.namesakes[clusterName{u.from.in.Cluster, twin}]) > 0 {
			return "there is a " + kind + ` of this name; correct the "kind"`
		}
	}
	return ""
}

// elsewhere takes an object of the same name in another namespace, if nothing there uses it.
func (x *index) elsewhere(u use) string {
	namesakes := x.namesakes[clusterName{u.from.in.Cluster, name{kind: u.kind, name: u.name.name}}]
	if len(namesakes) != 1 {
		return ""
	}
	// Many refer to these from afar, so a use shows nothing.
	isShared := kinds[u.kind].group == fluxSources || u.kind == "Gateway"
	if t := namesakes[0]; isShared || !has(x.isUsed, t.name) && (t.in == u.from.in || u.from.in.isDeployed()) {
		return "there is one in the namespace " + problem.Quote(t.namespace)
	}
	return ""
}

// unusedSibling takes an object of the same kind that is deployed beside the reference, if nothing uses it. Secrets and
// ConfigMaps are often made elsewhere, or found by their labels, so their names must also be alike.
func (x *index) unusedSibling(u use) string {
	const mostCompared = 20
	in := u.from.in
	isForCharts := u.kind == "Service" || u.kind == "ServiceAccount" || u.kind == "Role"
	if x.unknown[deployedName{in, name{kind: u.kind}}] || kinds[u.kind].isClusterScoped ||
		isForCharts && (x.gaps.inNamespace[u.namespace] || !in.isDeployed()) {
		return ""
	}
	namespace := u.namespace
	if u.strength == inValues && namespace == "" {
		namespace = anyNamespace
	}
	unused := x.siblings[deployedName{in, name{kind: u.kind, namespace: namespace}}]
	isStrict := x.hasOperator[u.namespace] // it may make objects of any name
	isOnlyOne := len(unused) == 1 && in.isDeployed() && !isStrict && kinds[u.kind].noun != "key" &&
		u.strength != inValues
	for _, t := range unused[:min(len(unused), mostCompared)] {
		if meant := kube.WithoutHash(t.name.name); isOnlyOne || areAlike(u.name.name, meant, isStrict) {
			return "did you mean " + problem.Quote(meant) + ", which nothing uses?"
		}
	}
	return ""
}

// areAlike reports whether two names begin with much the same word, and differ in little else: if it is strict, only in
// words that tell of no purpose.
func areAlike(a, b string, isStrict bool) bool {
	const shortest = 4
	wordsA, wordsB := strings.Split(a, "-"), strings.Split(b, "-")
	shorter := min(len(wordsA[0]), len(wordsB[0]))
	if shorter < shortest || wordsA[0][:shorter] != wordsB[0][:shorter] {
		return false
	}
	own := func(words, others []string) []string {
		return slices.DeleteFunc(slices.Clone(words[1:]), func(word string) bool {
			return slices.Contains(others, word) || slices.Contains(fillerWords, word)
		})
	}
	onlyA, onlyB := own(wordsA, wordsB), own(wordsB, wordsA)
	const wordsForEachDifference = 4
	differing := len(onlyA) + len(onlyB)
	return differing == 0 || !isStrict && len(wordsA)+len(wordsB) > wordsForEachDifference*differing
}

var fillerWords = strings.Fields("secret secrets config configmap cm credentials creds password env pvc data")

// allOthersMade takes a cluster that has nearly every other such object from the repository.
func (x *index) allOthersMade(u use) string {
	cluster, k := u.from.in.Cluster, kinds[u.kind]
	t := x.tallies[clusterName{cluster, name{kind: u.kind}}]
	isWhole := !x.gaps.deployers[cluster] && (k.group == fluxSources || !x.gaps.anywhere[cluster])
	const foundForEachMissing = 9
	switch {
	case !u.from.in.isDeployed() || !isWhole || u.kind == "Secret" || u.strength == inValues:
		return ""
	case k.isInRepository && x.isMade[clusterName{cluster, name{kind: u.kind}}] && t.missing == 1:
	case t.found < foundForEachMissing*t.missing:
		return ""
	case !k.isInRepository && (k.isClusterScoped || x.gaps.inNamespace[u.namespace]):
		return ""
	}
	return "the repository makes this cluster's other " + u.kind + " objects; add this one, or correct the name"
}
