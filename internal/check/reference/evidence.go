package reference

import (
	"slices"
	"strings"

	"yamlsplit/internal/kube"
	"yamlsplit/internal/problem"
)

// This file has the evidence that a missing object is a mistake. Each method returns a hint, or "" if it has none.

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
	isShared := kinds[u.kind].group == fluxSources || u.kind == "Gateway" || u.kind == istioGateway ||
		u.kind == "HelmRelease" ||
		// A route was copied from another application.
		u.kind == "Service" && u.from.in.isDeployed() && !x.gaps.inNamespace[u.namespace]
	if t := namesakes[0]; isShared || !has(x.isUsed, t.name) && (t.in == u.from.in || u.from.in.isDeployed()) {
		return "there is one in the namespace " + problem.Quote(t.namespace)
	}
	return ""
}

// hashedElsewhere takes an object that another build generates. Only that build's references get its hash.
func (x *index) hashedElsewhere(u use) string {
	if u.strength != inValues && u.from.in.isDeployed() && x.isHashed[clusterName{u.from.in.Cluster, u.name}] {
		return `another build generates it with a hash; correct the name, or set "disableNameSuffixHash" there`
	}
	return ""
}

// serviceWithPort takes a route whose own deployment has an unused Service with the port that the route asks for. If a
// chart may make Services there too, the names must begin alike.
func (x *index) serviceWithPort(u use) string {
	if u.kind != "Service" || !u.from.in.isDeployed() {
		return ""
	}
	unused := x.siblings[deployedName{u.from.in, name{kind: u.kind, namespace: u.namespace}}]
	for _, t := range unused[:min(len(unused), mostCompared)] {
		hasPort := func(other use) bool { return other.name == u.name && slices.Contains(t.parts, other.part) }
		isAlike := !x.gaps.inNamespace[u.namespace] || firstWord(t.name.name) == firstWord(u.name.name)
		if isAlike && slices.ContainsFunc(u.from.uses[:min(len(u.from.uses), mostSuggestions)], hasPort) {
			return "did you mean " + problem.Quote(t.name.name) + ", which has that port and which nothing uses?"
		}
	}
	return ""
}

// podNeeds has how many objects of a kind must be found for each that is missing. People make more Secrets by hand.
var podNeeds = map[string]int{"ConfigMap": 3, "PersistentVolumeClaim": 3, "Secret": 19}

// neededByPod takes what a Pod cannot start without, if the repository makes most such objects. A ConfigMap or a Secret
// must be named after its application, as "shop-env" is for "shop", since tools make many under names of their own.
func (x *index) neededByPod(u use) string {
	cluster := u.from.in.Cluster
	ratio, isJudged := podNeeds[u.kind]
	t := x.tallyOf(cluster, u.kind)
	isOwn := firstWord(u.name.name) == firstWord(u.from.Name) || u.kind == "PersistentVolumeClaim"
	switch {
	case !isJudged || !u.stopsPod() || !u.from.in.isDeployed() || u.namespace == "":
		return ""
	case !isOwn || t.found < ratio*max(1, t.missingForPods):
		return ""
	case u.kind != "ConfigMap" && x.gaps.anything[cluster] || x.unknown[deployedName{u.from.in, name{kind: u.kind}}]:
		return ""
	}
	return othersAreMade(u.kind)
}

func othersAreMade(kind string) string {
	return "the repository makes this cluster's other " + kind + " objects; add this one, or correct the name"
}

func firstWord(text string) string {
	word, _, _ := strings.Cut(text, "-")
	return word
}

// unusedSibling takes an object of the same kind that is deployed beside the reference, if nothing uses it. Secrets and
// ConfigMaps are often made elsewhere, or found by their labels, so their names must also be alike.
func (x *index) unusedSibling(u use) string {
	in := u.from.in
	isForCharts := u.kind == "Service" || u.kind == "ServiceAccount" || u.kind == "Role"
	if x.unknown[deployedName{in, name{kind: u.kind}}] ||
		kinds[u.kind].isClusterScoped && u.kind != "PersistentVolume" ||
		kinds[u.kind].group == "apps" ||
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

// renamed takes a shared object of the same cluster and namespace whose name differs only in a word for its kind.
func (x *index) renamed(u use) string {
	k := kinds[u.kind]
	if !k.isInRepository || u.kind == "Namespace" || !u.from.in.isDeployed() {
		return ""
	}
	if meant := x.byPlainName[clusterName{u.from.in.Cluster, u.plain()}]; meant != "" && meant != u.name.name {
		return "did you mean " + problem.Quote(meant) + "?"
	}
	return ""
}

var kindWords = strings.Fields("gateway gw issuer store secretstore repo repository chart charts helm")

// plain returns the name without the words that only say what kind of object it is.
func (n name) plain() name {
	isKindWord := func(word string) bool { return slices.Contains(kindWords, word) }
	n.name = strings.Join(slices.DeleteFunc(strings.Split(n.name, "-"), isKindWord), "-")
	return n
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

// foundForEachMissing says what "nearly all" is.
const foundForEachMissing = 9

// allOthersMade takes a cluster that has nearly every other such object from the repository.
func (x *index) allOthersMade(u use) string {
	cluster, k := u.from.in.Cluster, kinds[u.kind]
	t := x.tallyOf(cluster, u.kind)
	isWhole := !x.gaps.deployers[cluster] && (k.group == fluxSources || !x.gaps.anywhere[cluster])
	// If other repositories had this cluster's charts, more would be missing.
	isWhole = isWhole || k.group == fluxSources && k.isInRepository && t.found >= foundForEachMissing*t.missing
	switch {
	case !u.from.in.isDeployed() || !isWhole || u.kind == "Secret" || u.strength == inValues:
		return ""
	case k.isInRepository && x.isMade[clusterName{cluster, name{kind: u.kind}}] && t.missing == 1:
	case t.missing == 1 && t.rootUses >= foundForEachMissing:
		return `most of this cluster's objects name the source "flux-system"; correct the name, or add this one`
	case t.found < foundForEachMissing*t.missing:
		return ""
	case !k.isInRepository && (k.isClusterScoped || x.gaps.inNamespace[u.namespace]):
		return ""
	}
	return othersAreMade(u.kind)
}

// otherSourcesMade takes a build whose deployer is in another repository, if this one has nearly all of the sources
// that its builds name.
func (x *index) otherSourcesMade(u use) string {
	in := u.from.in
	if kinds[u.kind].group != fluxSources || in.Cluster == "" || in.isDeployed() ||
		x.sources.found < foundForEachMissing*x.sources.missing {
		return ""
	}
	return "the repository makes the other sources that it names; add this one, or correct the name"
}
