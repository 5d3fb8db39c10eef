package change

import (
	"cmp"
	"slices"
	"strings"

	"yamlsplit/internal/gitops"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/placeholder"
	"yamlsplit/internal/problem"
)

// fate says why an object is deleted, or why all of a part is.
type fate struct {
	cause    string // completes "since ..."
	isPruned bool   // by its own deployer, which stays
}

// findDeletions takes a part of the base.
func (c *comparison) findDeletions(part *Part) {
	isDeleted := c.fateOf(part) != nil
	if part.IsOff || !isDeleted && !part.differs() {
		return
	}
	if isDeleted && len(part.Lacks) > 0 {
		c.skip(part.title(), "the change deletes it, and what it had is not known in full")
	}
	part.read(c.Reading)
	for _, old := range part.objects {
		if !old.HoldsData() {
			continue
		}
		if f := c.deletionOf(old); f != nil {
			c.Deletions = append(c.Deletions, warning(old, f))
		}
	}
}

func warning(old *object, f *fate) *problem.Problem {
	deployer := old.part.Deployment
	if old.isFromHelm() {
		deployer = helmRelease
	}
	return deletion(old, f.cause,
		"to keep the object, first merge the annotation "+problem.Quote(deployer.KeepMark(f.isPruned))+" on its own")
}

// noteRecreation takes an object that its deployer deletes and creates again. A hook never had data to keep.
func (c *comparison) noteRecreation(old, o *object) {
	switch {
	case !old.HoldsData() || old.part.IsOff || old.part.IsHook(old.Object):
	case o.part.IsHook(o.Object):
		c.Deletions = append(c.Deletions, deletion(old, "it becomes a hook", "give the hook another name"))
	default:
		c.Deletions = append(c.Deletions, deletion(old, "Force=true with Replace=true has it created again",
			"first merge a change that takes Force=true away"))
	}
}

func deletion(old *object, cause, hint string) *problem.Problem {
	at := cmp.Or(old.Root.Get("metadata", "name"), old.Root.FirstKey())
	p := at.Problem("merging deletes the "+old.Kind+" "+problem.Quote(old.Name)+contentsOf(old.Kind)+", since "+cause,
		"this line is the base's; "+hint)
	p.Key = old.Key()
	return p.Under(problem.DeletesData, 0).AsWarning()
}

func contentsOf(kind string) string {
	switch kind {
	case "Namespace":
		return " with all that is in it"
	case "CustomResourceDefinition":
		return " with every object of its kind"
	case "StatefulSet":
		return " with its claims"
	}
	return ""
}

// fateOf returns why the deployer of a part of the base is deleted, or nil.
func (c *comparison) fateOf(part *Part) *fate {
	f, isKnown := c.fates[part]
	if !isKnown && part.Owner != nil && !part.IsOff {
		c.fates[part] = nil // deployers may deploy each other
		f = c.findFate(part)
		c.fates[part] = f
	}
	return f
}

func (c *comparison) findFate(part *Part) *fate {
	parent := part.Parent
	switch {
	case part.twin != nil && part.twin.Replaces(part.Deployment):
		return &fate{cause: part.title() +
			" gets another release name, namespace or chart, and Flux uninstalls the old one"}
	case parent == nil || parent.Owner == nil && parent.Chart == nil: // whatever applies it may well delete it
		if c.isRemoved(part) {
			return &fate{cause: part.title() + " is removed or renamed"}
		}
		return nil
	case c.fateOf(parent) == nil && !parent.differs():
		return nil
	}
	parent.read(c.Reading)
	owner := parent.byKey[part.Owner.Key()]
	if owner == nil {
		return nil
	}
	f := c.deletionOf(owner)
	switch {
	case f == nil || !f.isPruned:
		return f
	case c.newHome(owner) != nil:
		return &fate{cause: part.title() + " moves out of " + parent.title() + ", which may prune it first"}
	}
	return &fate{cause: part.title() + " is removed or renamed"}
}

// isRemoved takes a deployer that no other deploys. One that deploys itself prunes nothing once its path is gone.
func (c *comparison) isRemoved(part *Part) bool {
	stays := func(other *Part) bool { return !other.IsOff && (!other.IsUnlisted || part.Parent == nil) }
	if part.twin != nil {
		return part.Parent != nil && part.twin.Parent == nil && !stays(part.twin)
	}
	part.read(c.Reading)
	return part.byKey[part.Owner.Key()] == nil && !slices.ContainsFunc(c.unpaired[part.name()], stays)
}

// helmRelease is the deployer of what "helm get manifest" prints.
var helmRelease = &gitops.Deployment{Delivery: kube.Delivery{Tool: kube.Helm}}

// deletionOf returns why an object of the base is deleted, or nil.
func (c *comparison) deletionOf(old *object) *fate {
	part, twin := old.part, old.part.twin
	home := c.newHome(old)
	if part.Tool != kube.ArgoCD && old.isInCRDsFolder() {
		return nil
	}
	if f := c.fateOf(part); f != nil {
		// Flux applies before it prunes, and deletes only what still has the old owner's labels.
		isAdopted := home != nil && part.Parent != nil && home == part.Parent.twin && part.Tool == kube.Flux
		if isAdopted || !part.DeletesWithOwner(old.Object) {
			return nil
		}
		return f
	}
	switch {
	case c.IsExport && old.isFromHelm():
		return c.upgradeDeletes(old)
	case twin == nil || !twin.IsWanted || !old.hasLeft() || !twin.WouldPrune(old.Object):
		return nil
	case len(twin.Inputs) == 0 && twin.Files == nil || lacksMore(twin, part) || mayHaveByVariable(twin, old) ||
		mayHaveLeftOut(twin, old):
		c.skip(part.title(), "it may no longer have "+old.Key())
		return nil
	case len(twin.objects) == 0 && len(twin.Lacks) == 0 && !twin.WouldPruneAll():
		return nil
	case home == nil:
		return &fate{part.title() + " no longer has it", true}
	case part.Tool == kube.Flux && home.Tool == kube.Flux && slices.Contains(twin.After, home.name()):
		return nil
	}
	return &fate{"it moves to " + home.title() + ", and " + part.title() + " may prune it first", true}
}

// newHome returns the other part of the head that has an object of the base, or nil.
func (c *comparison) newHome(old *object) *Part {
	for _, o := range c.after.byPlace[place{c.clusterInHead(old.part), old.Key()}] {
		if o.part != old.part.twin && !o.part.IsOff {
			return o.part
		}
	}
	return nil
}

// mayHaveLeftOut reports whether an old object's template may be one that a part has, and did not render.
func mayHaveLeftOut(part *Part, old *object) bool {
	_, template, isKnown := strings.Cut(old.Document().Source(), "/")
	return slices.Contains(part.LeftOut, template) || !isKnown && len(part.LeftOut) > 0
}

// mayHaveByVariable reports whether a part has gained an object that may be an old one, once its variables are known.
func mayHaveByVariable(part *Part, old *object) bool {
	g, hasGained := part.gained()[old.Kind]
	return hasGained && (g.hasVariable || old.hasVariableInKey())
}

func (o *object) hasVariableInKey() bool { return placeholder.HasVariable([]byte(o.Key())) }

// gain stands for the objects of one kind that a part of the head has, and its twin lacks.
type gain struct{ hasVariable bool }

// gained goes by kind.
func (p *Part) gained() map[string]gain {
	if p.gains == nil {
		p.gains = map[string]gain{}
		for _, o := range p.objects {
			if p.twin.byKey[o.Key()] == nil {
				p.gains[o.Kind] = gain{p.gains[o.Kind].hasVariable || o.hasVariableInKey()}
			}
		}
	}
	return p.gains
}

// upgradeDeletes takes an object of a release's manifest. It counts only if the head is a chart's output too.
func (c *comparison) upgradeDeletes(old *object) *fate {
	isRelease := func(p *Part) bool { return len(p.objects) > 0 && p.objects[0].isFromHelm() }
	isPartial := func(p *Part) bool { return len(p.Lacks) > 0 }
	if !helmRelease.WouldPrune(old.Object) || len(c.after.alike(old)) > 0 ||
		!old.hasLeft() || !slices.ContainsFunc(c.Head, isRelease) || slices.ContainsFunc(c.Head, isPartial) {
		return nil
	}
	return &fate{"the release no longer has it", true}
}
