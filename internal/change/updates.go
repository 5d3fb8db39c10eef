package change

import (
	"slices"

	"yamlsplit/internal/check/rule"
	"yamlsplit/internal/gitops"
	"yamlsplit/internal/unchecked"
)

// findUpdates takes a part of the head.
func (c *comparison) findUpdates(part *Part) {
	if old := part.twin; old != nil && len(part.Inputs) > 0 && lacksMore(old, part) {
		c.skip(part.title(), "the base's version could not be built in full")
	}
	for _, o := range part.objects {
		old := c.oldVersion(o)
		if old == nil || old.IsEncrypted() || old.Root.Digest() == o.Root.Digest() ||
			o.isInCRDsFolder() && !part.UpdatesCRDsFolder() {
			continue
		}
		update := part.UpdateOf(old.Object, o.Object)
		if update == gitops.Skipped || c.deletionOf(old) != nil {
			continue
		}
		if update == gitops.Recreated {
			c.noteRecreation(old, o)
			continue
		}
		u := &rule.Update{
			Old: old.Object, IsForced: update == gitops.Forced, LeftAlone: part.LeavesAlone(o.Object),
			HasVariables: old.input.HasVariables,
		}
		if old.input.Secrets != nil {
			u.Secrets = old.input.Secrets()
		}
		u.IsUnsure = old.part.IsOff ||
			old.part.File == "" && (lacksMore(old.part, part) || lacksMore(part, old.part))
		if c.Updates[o.input.Name] == nil {
			c.Updates[o.input.Name] = map[string]*rule.Update{}
		}
		c.Updates[o.input.Name][o.writtenKey] = u
	}
}

// lacksMore reports whether a part may lack objects for a reason that does not hold for another.
func lacksMore(part, other *Part) bool {
	return slices.ContainsFunc(part.Lacks, func(reason unchecked.Reason) bool {
		return reason == unchecked.FailedBuild ||
			reason != unchecked.RemoteSchema && !slices.Contains(other.Lacks, reason)
	})
}

// oldVersion returns an object of the head as the base has it, or nil.
func (c *comparison) oldVersion(o *object) *object {
	if twin := o.part.twin; twin != nil && twin.byKey[o.Key()] != nil {
		return twin.byKey[o.Key()]
	}
	found := filter(c.before.byPlace[place{o.part.Cluster, o.Key()}], (*object).hasLeft)
	isExported := func(old *object) bool { return old.part.File != "" && old.hasLeft() }
	if len(found) == 0 && c.IsExport {
		found = filter(c.before.byKey[o.Key()], isExported)
	}
	if len(found) == 0 && c.IsExport {
		found = filter(c.before.alike(o), isExported)
	}
	switch {
	case len(found) == 0:
		return nil
	case slices.ContainsFunc(found, func(old *object) bool { return old.Root.Digest() != found[0].Root.Digest() }):
		c.skip(o.Key(), "the base has several objects that it could be")
		return nil
	}
	return found[0]
}

// hasLeft reports whether an object of the base is no longer in its part.
func (o *object) hasLeft() bool {
	twin := o.part.twin
	return twin == nil || o.part.differs() && twin.byKey[o.Key()] == nil
}
