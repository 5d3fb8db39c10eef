package crd

import (
	"slices"

	"yamlsplit/internal/document"
	"yamlsplit/internal/schema"
	"yamlsplit/internal/schema/lifecycle"
)

// lastToNullEmptied is the last release that is known to turn an emptied mapping into null.
const lastToNullEmptied = 34

// ServerSideFaults returns what only server-side apply refuses in an update, beyond CheckUpdate's faults. When that
// removes the last field of a mapping it leaves null, even if the manifest has {}, and the schema refuses that.
func (v *Version) ServerSideFaults(release lifecycle.Release, old, object document.Node) []schema.Fault {
	isSameVersion := old.Get("apiVersion").Is(object.Get("apiVersion").Text())
	if release == 0 || release > lastToNullEmptied || schema.IsExport(old) || !isSameVersion {
		return nil
	}
	return v.root().emptied(old, object)
}

func (m *model) emptied(old, now document.Node) (faults []schema.Fault) {
	if old.Kind() != document.Mapping || now.Kind() != document.Mapping || m.k.mapType.Is("atomic") {
		return nil
	}
	oldFields := map[string]entry{}
	for field := range m.entries(old) {
		oldFields[field.name] = field
	}
	for field := range m.entries(now) {
		before := oldFields[field.name]
		switch {
		case field.isDefault || before.isDefault || field.name == "metadata":
		case field.model.becomesNull(before.node, field.node):
			key := field.node.Key()
			faults = append(faults, schema.Fault{
				Class: schema.Immutable, Node: field.node, At: key,
				Message: schema.Value{Node: field.node, Above: key}.Label() +
					" cannot be emptied, because server-side apply then makes it null",
				Hint: "delete it rather than write {}, or keep one of its fields",
			})
		default:
			faults = append(faults, field.model.emptied(before.node, field.node)...)
		}
	}
	return faults
}

func (m *model) becomesNull(old, now document.Node) bool {
	isEmptied := old.Kind() == document.Mapping && old.Len() > 0 && now.Kind() == document.Mapping && now.Len() == 0
	if !isEmptied || !m.NullFailsApply || m.k.mapType.Is("atomic") {
		return false
	}
	// No manifest owns a default, so it stays.
	return !slices.ContainsFunc(m.defaulted, func(name string) bool { return old.Get(name).IsNull() })
}
