package schema

import (
	"slices"

	"yamlsplit/internal/document"
	"yamlsplit/internal/schema/lifecycle"
)

// WalkUpdate returns an Immutable fault for each change that the server would refuse if an object were applied over
// old, which is an earlier manifest or a cluster's export. The type is the object's, and the faults are at its nodes.
// The faults of the walker's last walk stay valid.
func (w *Walker) WalkUpdate(old, object document.Node, t *Type) []Fault {
	if old.Kind() != document.Mapping || object.Kind() != document.Mapping {
		return nil
	}
	u := comparison{
		release: w.release(), rules: updateRules(), kind: object.Get("kind").Text(), isExport: IsExport(old),
	}
	u.compare(old, object, t.in(u.release))
	// An export of this apiVersion was stored. Anything else must fit the type, as fields move between versions.
	wasStored := u.isExport && old.Get("apiVersion").Is(object.Get("apiVersion").Text())
	if len(u.faults) > 0 && !wasStored && IsRepair(u.faultsOf(old, t), u.faultsOf(object, t)) {
		return nil
	}
	return u.faults
}

// comparison holds one object against its earlier version.
type comparison struct {
	release  lifecycle.Release
	rules    updateIndex
	kind     string
	isExport bool
	faults   []Fault
}

func (u *comparison) compare(old, object document.Node, t *Type) {
	if len(u.rules[t.Name]) == 0 {
		t = tables[lifecycle.Newest].named(customResource) // only the metadata need be read
	}
	root := change{comparison: u, old: readStored(old, t), new: readStored(object, t), nearest: object}
	u.setDefaults(root.old)
	keepServerValues(root.old, root.new)
	u.setDefaults(root.new)
	for _, rule := range slices.Concat(u.rulesOf(everyKind), u.rulesOf(t.Name)) {
		rule.judge(root)
	}
}

func (u *comparison) faultsOf(object document.Node, t *Type) []Fault {
	w := Walker{Release: int(u.release)}
	return w.Walk(object, t)
}

// IsExport reports whether an object was read from a cluster, and so may have fields that no manifest wrote.
func IsExport(object document.Node) bool {
	return slices.ContainsFunc([]string{"uid", "resourceVersion", "creationTimestamp"}, func(name string) bool {
		return len(object.Get("metadata", name).Bytes()) > 0
	})
}

// IsRepair reports whether a change takes an error away. The server then never stored the old object.
// An error that stays is more likely a variable, which is substituted before the server sees it.
func IsRepair(oldFaults, newFaults []Fault) bool {
	return countErrors(oldFaults) > countErrors(newFaults)
}

func countErrors(faults []Fault) (count int) {
	for _, f := range faults {
		if !f.Class.IsWarning() {
			count++
		}
	}
	return count
}

// keepServerValues does what apply does with a value that the server filled in: it stays, as no manifest owns it.
// It goes only with a mapping that the manifest no longer writes.
func keepServerValues(old, object *stored) {
	if old == nil || object == nil || object.isUnknown || old.isWritten() && !object.isWritten() {
		return
	}
	for name, value := range old.fields {
		if object.fields[name] == nil && value.isServers {
			object.fields[name] = value
		} else {
			keepServerValues(value, object.fields[name])
		}
	}
	for i := range min(len(old.items), len(object.items)) {
		keepServerValues(old.items[i], object.items[i])
	}
}
