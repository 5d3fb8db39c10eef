package reference

import (
	"slices"

	"yamlsplit/internal/kube"
	"yamlsplit/internal/placeholder"
)

// index answers each question about the objects in constant time.
//
// Which deployments share a cluster is not always known. So an object counts as there if any cluster has it,
// and as evidence only within one.
type index struct {
	// exists and isUsed are filled by note, and asked by has.
	exists, isUsed map[name]bool
	// These have what is only in files that no kustomization lists. The second has no namespace.
	isUnlisted    map[name]bool
	unlisted      map[name][]*target
	mentioned     map[string]bool
	isMentionedIn map[name]bool     // with no kind
	mayBeMade     map[name][]*Facts // by the namespace and the name of a custom resource, with no kind
	hasOperator   map[string]bool   // by namespace

	inCluster   map[clusterName]*owner
	namesakes   map[clusterName][]*target // with no namespace
	hashed      map[deployedName]*target  // with no namespace, and the name as it is written
	isHashed    map[clusterName]bool      // with the name as it is written
	own         map[deployedName]*target
	byPlainName map[clusterName]string // see name.plain
	// present has what each deployment makes, and siblings only what nothing uses. They have no name.
	present  map[deployedName][]*target
	siblings map[deployedName][]*target
	unknown  map[deployedName]bool // with only the kind
	isOpen   map[name]bool         // with no name: some object's name is not known

	gaps  gaps
	typos map[clusterName]string
	// These have only the kind.
	tallies map[clusterName]*tally
	isMade  map[clusterName]bool
	// sources counts Flux's in all clusters, for the builds whose cluster no deployer shows.
	sources tally
	// isReported keeps a missing Namespace to one finding for each deployment.
	isReported  map[deployedName]bool
	suggestions int
}

type clusterName struct {
	cluster string
	name
}

type deployedName struct {
	in *Deployment
	name
}

// owner is the objects of one name in a cluster. Any of them will do.
type owner struct {
	parts  []string
	isOpen bool // one of them has parts that are not known
	count  int
}

// tally counts the different objects of a kind that a cluster's references name.
type tally struct {
	found, missing int
	missingForPods int // those of the missing ones without which a Pod does not start
	rootUses       int // the references to the source that Flux's bootstrap makes
}

func (t *tally) add(u use, isFound bool) {
	if isFound {
		t.found++
		return
	}
	t.missing++
	if u.stopsPod() {
		t.missingForPods++
	}
}

const anyNamespace = "*"

func note(set map[name]bool, n name) {
	set[n] = true
	set[name{n.kind, anyNamespace, n.name}] = true
}

// has takes a namespace that is not known, on either side, for a match.
func has(set map[name]bool, n name) bool {
	if n.namespace == "" {
		n.namespace = anyNamespace
	}
	return set[n] || set[name{n.kind, "", n.name}]
}

func newIndex(all []*Facts, some []Gap) *index {
	x := &index{
		exists: map[name]bool{}, isUsed: map[name]bool{}, mentioned: map[string]bool{}, mayBeMade: map[name][]*Facts{},
		inCluster: map[clusterName]*owner{}, namesakes: map[clusterName][]*target{}, hashed: map[deployedName]*target{},
		own: map[deployedName]*target{}, siblings: map[deployedName][]*target{}, unknown: map[deployedName]bool{},
		isOpen: map[name]bool{}, gaps: indexGaps(some), tallies: map[clusterName]*tally{},
		hasOperator: map[string]bool{}, isMade: map[clusterName]bool{}, isReported: map[deployedName]bool{},
		isUnlisted: map[name]bool{}, unlisted: map[name][]*target{}, isHashed: map[clusterName]bool{},
		isMentionedIn: map[name]bool{}, present: map[deployedName][]*target{}, byPlainName: map[clusterName]string{},
	}
	for _, f := range all {
		x.add(f)
	}
	uses := firstUses(all)
	for _, u := range uses {
		note(x.isUsed, u.name)
	}
	for _, f := range all {
		for _, t := range f.targets {
			// A loose file gives no evidence, so its object matters only if something names it.
			if t.in.Cluster != "" || x.isUsed[name{t.kind, anyNamespace, t.name.name}] {
				x.addTarget(t)
			}
		}
	}
	for _, o := range x.inCluster {
		slices.Sort(o.parts)
		o.isOpen = o.isOpen || slices.ContainsFunc(o.parts, placeholder.HasVariableOrTemplate)
	}
	for key, targets := range x.present {
		x.siblings[key] = slices.DeleteFunc(slices.Clone(targets), func(t *target) bool { return !x.isUnused(t) })
	}
	x.typos = findTypos(x.count(uses), all)
	return x
}

// firstUses returns the first use of each object in each cluster.
func firstUses(all []*Facts) (first []*use) {
	isSeen := map[clusterName]bool{}
	for _, f := range all {
		for i := range f.uses {
			u := &f.uses[i]
			if key := (clusterName{f.in.Cluster, u.name}); u.part == "" && !isSeen[key] { // a part follows its whole
				isSeen[key] = true
				first = append(first, u)
			}
		}
	}
	return first
}

func (x *index) add(f *Facts) {
	if f.usesRootSource {
		x.tallyOf(f.in.Cluster, "GitRepository").rootUses++
	}
	for _, each := range f.mentions {
		x.mentioned[each] = true
		x.isMentionedIn[name{namespace: f.worksIn, name: each}] = true
	}
	for _, each := range f.mayMake {
		key := name{namespace: f.Namespace, name: each}
		x.mayBeMade[key] = append(x.mayBeMade[key], f)
		x.hasOperator[f.Namespace] = x.hasOperator[f.Namespace] || f.IsCustom() && f.Group != gateways
	}
	for _, kind := range f.unknownKinds {
		x.unknown[deployedName{f.in, name{kind: kind}}] = true
		if len(f.targets) > 0 {
			x.isOpen[name{kind: kind, namespace: f.targets[0].namespace}] = true
		}
	}
}

func (x *index) addTarget(t *target) {
	known := x.exists
	if t.unlistedIn != "" {
		known = x.isUnlisted
		key := name{kind: t.kind, name: t.name.name}
		x.unlisted[key] = append(x.unlisted[key], t)
	}
	note(known, t.name)
	if t.isCopied {
		known[name{t.kind, "", t.name.name}] = true
	}
	key := clusterName{t.in.Cluster, t.name}
	if x.inCluster[key] == nil {
		x.inCluster[key] = &owner{}
	}
	o := x.inCluster[key]
	o.parts = append(o.parts, t.parts...)
	o.isOpen = o.isOpen || len(t.parts) == 0 || t.in.ReadsPrivate
	o.count++
	x.own[deployedName{t.in, t.name}] = t
	if t.in.Cluster == "" { // the rest is evidence, which loose files do not give
		return
	}
	x.isMade[clusterName{t.in.Cluster, name{kind: t.kind}}] = true
	if kinds[t.kind].isInRepository {
		x.byPlainName[clusterName{t.in.Cluster, t.plain()}] = t.name.name
	}
	key.namespace = ""
	x.namesakes[key] = append(x.namesakes[key], t)
	if plain := kube.WithoutHash(t.name.name); plain != t.name.name {
		x.hashed[deployedName{t.in, name{kind: t.kind, name: plain}}] = t
		x.isHashed[clusterName{t.in.Cluster, name{t.kind, t.namespace, plain}}] = true
	}
	for _, namespace := range [...]string{t.namespace, anyNamespace} {
		group := deployedName{t.in, name{kind: t.kind, namespace: namespace}}
		x.present[group] = append(x.present[group], t)
	}
}

func (x *index) isUnused(t *target) bool {
	return !has(x.isUsed, t.name) && !x.mentioned[t.name.name] && !x.mentioned[kube.WithoutHash(t.name.name)] &&
		!t.isCopied && !always()[name{kind: t.kind, name: t.name.name}]
}

// count fills the tallies, and returns the objects that their clusters lack.
func (x *index) count(uses []*use) (missing []clusterName) {
	isCountedSource := map[name]bool{}
	for _, u := range uses {
		key := clusterName{u.from.in.Cluster, u.name}
		isFound := has(x.exists, u.name) || has(x.isUnlisted, u.name)
		x.tallyOf(key.cluster, u.kind).add(*u, isFound)
		if key.cluster != "" && kinds[u.kind].group == fluxSources && !isCountedSource[u.name] {
			isCountedSource[u.name] = true
			x.sources.add(*u, isFound)
		}
		if x.inCluster[key] == nil {
			missing = append(missing, key)
		}
	}
	return missing
}

func (x *index) tallyOf(cluster, kind string) *tally {
	key := clusterName{cluster, name{kind: kind}}
	if x.tallies[key] == nil {
		x.tallies[key] = &tally{}
	}
	return x.tallies[key]
}

// gaps is what the deployments that were not built in full may make.
type gaps struct {
	inNamespace map[string]bool
	named       map[name]bool // with no kind
	// These are by cluster.
	anywhere, deployers, anything map[string]bool
}

func indexGaps(some []Gap) gaps {
	g := gaps{map[string]bool{}, map[name]bool{}, map[string]bool{}, map[string]bool{}, map[string]bool{}}
	for _, gap := range some {
		if placeholder.HasVariableOrTemplate(gap.Namespace) {
			gap.Namespace = ""
		}
		g.inNamespace[gap.Namespace] = gap.Namespace != ""
		g.anywhere[gap.Cluster] = g.anywhere[gap.Cluster] || gap.Namespace == ""
		g.deployers[gap.Cluster] = g.deployers[gap.Cluster] || gap.MayDeploy
		g.anything[gap.Cluster] = g.anything[gap.Cluster] || gap.MayMakeAny
		for _, each := range gap.Names {
			note(g.named, name{namespace: gap.Namespace, name: each})
		}
	}
	return g
}

// stems returns a name, and each run of its words that begins or ends it.
func stems(text string) []string {
	all := []string{text}
	for i := range len(text) {
		if text[i] == '-' || text[i] == '.' {
			all = append(all, text[:i], text[i+1:])
		}
	}
	return all
}
