package schema

import "cmp"

// claimSize assumes that the claim is bound, and that its StorageClass, if it has one, allows expansion.
func claimSize(claim change) {
	const recoveryFrom = 32
	size := claim.field("spec", "resources", "requests", "storage")
	if !size.isInBoth() || size.isUnknown() {
		return
	}
	growth := size.new.amount().Cmp(*size.old.amount())
	// A request that the volume never grew to can be taken back.
	capacity := claim.old.get("status", "capacity", "storage")
	isRecovery := claim.release >= recoveryFrom && capacity != nil && size.new.amount().Cmp(*capacity.amount()) > 0
	annotation := claim.old.get("metadata", "annotations", classAnnotation)
	class := cmp.Or(annotation, claim.old.get("spec", "storageClassName"))
	switch {
	case growth < 0 && !isRecovery:
		size.refuse("cannot shrink" + size.fromTo())
	case growth > 0 && class != nil && class.text == "":
		size.refuse("cannot grow" + size.fromTo() + ", because it has no StorageClass")
	}
}

const classAnnotation = "volume.beta.kubernetes.io/storage-class"

// sameClaimClass lets the class move from its annotation to its field.
func sameClaimClass(claim change) {
	annotation := claim.field("metadata", "annotations", classAnnotation)
	class := claim.field("spec", "storageClassName")
	if class.old == nil && class.new != nil && annotation.old != nil {
		class.old = annotation.old
		class.forbidChanges()
		annotation.forbidChangesIfInBoth()
	} else if annotation.old.value() != annotation.new.value() {
		annotation.forbidChanges()
	}
}

// keepsAttributesClass assumes that the class has been applied to the volume.
func keepsAttributesClass(class change) {
	if class.old.value() != "" && class.new.value() == "" && !class.isUnknown() {
		class.refuse("cannot be removed or emptied")
	}
}

// sameClaimSource compares dataSource and dataSourceRef as one, since the server copies each to the other.
func sameClaimSource(spec change) {
	before := claimSourceOf(spec.old)
	after := claimSourceOf(spec.new)
	source := spec.field("dataSourceRef")
	if after != source.new || after == nil && spec.new.get("dataSource") != nil {
		source = spec.field("dataSource")
	}
	source.old = before
	wroteBoth := !spec.isExport && spec.old.get("dataSource") != nil && spec.old.get("dataSourceRef") != nil
	switch {
	case before == nil && after == nil:
	case source.new != nil, wroteBoth: // if only one was written, the server's copy brings it back
		source.forbidChanges()
	}
}

// claimSourceOf returns the source that the server keeps, if any.
func claimSourceOf(spec *stored) *stored {
	if reference := spec.get("dataSourceRef"); reference != nil && reference.get("namespace").value() == "" {
		return reference
	}
	source := spec.get("dataSource")
	switch source.get("apiGroup").value() + "/" + source.get("kind").value() {
	case "/PersistentVolumeClaim", "snapshot.storage.k8s.io/VolumeSnapshot":
		return source
	}
	return nil
}

// allowRenamedNodeLabels lets a volume's node affinity go from a beta label to the stable one.
func allowRenamedNodeLabels(terms change) {
	stable := map[string]string{
		"failure-domain.beta.kubernetes.io/zone":   "topology.kubernetes.io/zone",
		"failure-domain.beta.kubernetes.io/region": "topology.kubernetes.io/region",
		"beta.kubernetes.io/instance-type":         "node.kubernetes.io/instance-type",
		"beta.kubernetes.io/arch":                  "kubernetes.io/arch",
		"beta.kubernetes.io/os":                    "kubernetes.io/os",
	}
	for _, term := range terms.items() {
		for _, expression := range term.field("matchExpressions").items() {
			if key := expression.field("key"); stable[key.old.value()] == key.new.value() {
				expression.allow("key")
			}
		}
	}
}

// sameCSINodeDrivers lets drivers come and go, but not change.
func sameCSINodeDrivers(drivers change) {
	const mutableCountFrom = 35
	oldDrivers := drivers.old.byName()
	for i, entry := range drivers.new.list() {
		name := entry.get("name").value()
		driver := drivers.item(i, oldDrivers[name])
		delete(oldDrivers, name) // a repeated name would have it compared many times
		if drivers.release >= mutableCountFrom {
			driver.allow("allocatable")
		}
		driver.forbidChangesIfInBoth()
	}
}
