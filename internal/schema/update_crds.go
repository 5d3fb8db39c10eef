package schema

import (
	"maps"
	"slices"

	"yamlsplit/internal/problem"
)

// keepsStoredVersions reports the removal of a version in which a CRD's resources may be stored.
// A manifest shows only the latest such version, and an export shows them all.
func keepsStoredVersions(crd change) {
	versions := crd.field("spec", "versions")
	if !versions.isInBoth() || versions.isUnknown() {
		return
	}
	isStored := map[string]bool{}
	if crd.isExport {
		isStored = textsOf(crd.old.get("status", "storedVersions"))
	}
	for name, version := range versions.old.byName() {
		if version.get("storage").value() == "true" {
			isStored[name] = true
		}
	}
	kept := versions.new.byName()
	for _, name := range slices.Sorted(maps.Keys(isStored)) {
		if kept[name] == nil {
			versions.refuseWithHint("cannot lose "+problem.Quote(name)+", which is a stored version",
				"keep it with storage: false until its objects are migrated and it is out of status.storedVersions")
		}
	}
}
