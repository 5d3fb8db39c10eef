// Package reference finds the references between objects that lead nowhere. Two tables say where a kind names
// another object (links.go), and what makes one (makers.go). An object that the input lacks may be made by hand, by
// an operator or by a chart that was not rendered, so it is a finding only on evidence (evidence.go).
package reference

import (
	"slices"
	"sync"

	"yamlsplit/internal/kube"
	"yamlsplit/internal/problem"
)

// The rules under which this package reports.
const (
	Broken   = "broken-reference"
	Misspelt = "misspelt-reference"
	Missing  = "missing-object"
	Order    = problem.ApplyOrder
)

// Deployment is some objects that are applied together.
type Deployment struct {
	kube.Delivery
	// Parent makes this one's deployer. After are the deployments that it waits for.
	Parent *Deployment
	After  []*Deployment
	// IsPartial is set if it has objects that are not in the input.
	IsPartial bool
	// LacksTemplates is set if those are from its own chart, and so are likely to be named much like the others.
	LacksTemplates bool
	// IsOff is set if nothing applies it, in a repository that has deployers in use. Its references are not judged.
	IsOff bool
	// WaitsForApplications is set if Argo CD is told to wait for an Application's health before the next wave.
	WaitsForApplications bool
	// IsUnlisted is set for the files that lie beside a kustomization, and that no build reads.
	IsUnlisted bool
	// Folders are those whose files it reads, as findings name them.
	Folders map[string]bool
	// Deployer is the object of its parent's that deploys it, if there is one.
	Deployer *kube.Object
	// ReadsPrivate is set if it reads a file that git ignores, whose keys no message may show.
	ReadsPrivate bool
}

// isDeployed reports whether a controller applies it, so that the repository shows what its cluster has.
func (d *Deployment) isDeployed() bool { return d.Tool != kube.AnyTool && d.Tool != kube.Helm }

// Gap is a deployment whose objects are not all in the input.
type Gap struct {
	Of      *Deployment
	Cluster string
	// Namespace is "" if its objects may be in any.
	Namespace string
	// Names are those of a release and its chart, which its objects' names are likely to have.
	Names []string
	// Charts are the remote ones that it installs, if nothing else installs their CRDs first.
	Charts []string
	// MayDeploy is set if it may have deployers and their sources, as another repository may.
	MayDeploy bool
	// MayMakeAny is set if it may make objects for any application, as a ResourceSet may.
	MayMakeAny bool
}

// name is an object's identity in a cluster. Its namespace is "" if it has none, or if that is not known.
type name struct{ kind, namespace, name string }

// target is an object that others can refer to.
type target struct {
	name
	// parts are its keys, ports or listeners. With none, a controller is taken to fill them in.
	parts []string
	// isCopied is set if a controller may copy it into other namespaces.
	isCopied bool
	// isMadeLater is set if it is not itself in the input, but what makes it.
	isMadeLater bool
	// isTemplate is set for a Secret in plain text, which people keep out of a build on purpose.
	isTemplate bool
	// unlistedIn is its file, if no kustomization lists that.
	unlistedIn string
	stage      stage
	in         *Deployment
}

// use is a reference to an object, and perhaps to one of its parts.
type use struct {
	name
	strength  strength
	isSubPath bool
	// mayBePodPort is set if the part may be a Service's target port.
	mayBePodPort bool
	// isForeign is set if it stands in the values of a chart that is known not to make this object.
	isForeign bool
	part      string
	// at is where the part is named, or else the object. A node would keep the document in memory.
	at   problem.Site
	from *Facts
}

func (u use) stopsPod() bool { return u.strength == neededNow || u.isForeign && u.strength != optional }

func (u use) warning(rule, message, hint string) *problem.Problem {
	return u.at.Warning(u.from.Key, message, hint).Under(rule, 0)
}

// strength says how much depends on a reference.
type strength uint8

const (
	needed    strength = iota
	neededNow          // no Pod starts without it
	inValues           // a chart is given it, and may not use it
	optional
)

// Facts is what one object shows. It holds no nodes.
type Facts struct {
	kube.ID
	Key string

	// worksIn is the namespace of its release, or else its own.
	worksIn string
	targets []*target
	uses    []use
	grants  []grant
	// mayMake has the names with which a controller may make objects in its namespace, and mentions has
	// those that it gives in some field which no table knows.
	mayMake  []string
	mentions []string
	// unknownKinds are those of which it is, or names, an object whose name is not known.
	unknownKinds []string
	// usesRootSource is set if it names the source that Flux's bootstrap makes.
	usesRootSource bool
	defines        string // the "Kind.group" of a CRD
	kindAt         *problem.Site
	stage          stage
	in             *Deployment
}

var spareUses = sync.Pool{New: func() any { return new([]use) }}

// Read returns what an object shows, or nil. It may be called on any goroutine.
func Read(o *kube.Object, in *Deployment) *Facts {
	if !o.IsKubernetes() {
		return nil
	}
	f := &Facts{ID: o.ID, worksIn: o.Namespace, in: in, stage: stageOf(o, in.Tool)}
	spare, _ := spareUses.Get().(*[]use)
	defer spareUses.Put(spare)
	f.uses = *spare
	f.readTargets(o)
	if !o.IsEncrypted() {
		f.readUses(o)
	}
	f.readDefinition(o)
	*spare = f.uses[:0]
	f.uses = append([]use(nil), f.uses...) // without the room for more
	if f.targets == nil && f.uses == nil && f.grants == nil && f.mayMake == nil && f.mentions == nil &&
		f.unknownKinds == nil &&
		!f.usesRootSource && f.defines == "" && f.kindAt == nil {
		return nil
	}
	return f
}

// HideParts forgets the keys and ports of each object that has a secret among them, which a hint could show.
func (f *Facts) HideParts(isSecret func(string) bool) {
	for _, t := range f.targets {
		if slices.ContainsFunc(t.parts, isSecret) {
			t.parts = nil
		}
	}
}

// Check returns the findings in some objects' facts, which are in the order of the input.
func Check(all []*Facts, gaps []Gap) []*problem.Problem {
	placeValues(all)
	x := newIndex(all, gaps)
	var findings []*problem.Problem
	for _, f := range all {
		for _, u := range f.uses {
			if p := x.judge(u); p != nil && !f.in.IsOff {
				findings = append(findings, p)
			}
		}
	}
	return slices.Concat(findings, x.referencesWithoutGrant(all), resourcesBeforeTheirCRD(all, gaps))
}
