package schema

import "cmp"

// The server keeps an address, family or port that a manifest leaves out. One that a manifest
// begins to write may be the one that was allocated. So mostly both versions must write a value.

func sameServiceAddresses(spec change) {
	newType := spec.new.get("type").value()
	if spec.old.get("type").value() == "ExternalName" || newType == "ExternalName" {
		return
	}
	address := primaryAddress(spec)
	wasHeadless := address.old.value() == "None"
	isHeadless := address.new.value() == "None"
	switch {
	case address.isUnknown():
	case isHeadless && address.old == nil:
		address.refuse(`cannot be set to "None"`)
	case wasHeadless && address.new == nil && (newType == "NodePort" || newType == "LoadBalancer"):
		spec.field("type").refuse("cannot become " + newType + `, because its clusterIP stays "None"`)
	case wasHeadless || isHeadless || address.isInBoth() && !address.old.equals(address.new):
		address.forbidChangesIfInBoth()
	default:
		sameFamilies(spec, "clusterIPs")
		sameFamilies(spec, "ipFamilies")
	}
}

// primaryAddress pairs the first addresses, whichever of two fields has them.
func primaryAddress(spec change) change {
	address := spec.field("clusterIP")
	list := spec.field("clusterIPs")
	if len(list.old.list()) > 0 {
		address.old = cmp.Or(address.old, list.old.items[0])
	}
	if address.new == nil && len(list.new.list()) > 0 {
		return list.item(0, address.old)
	}
	return address
}

// sameFamilies compares a list that has an item for each IP family.
func sameFamilies(spec change, name string) {
	list := spec.field(name)
	for _, item := range list.items() {
		item.forbidChanges()
	}
	losesFamily := len(list.old.list()) == 2 && len(list.new.list()) == 1
	if losesFamily && spec.new.get("ipFamilyPolicy").value() != "SingleStack" {
		list.refuseWithHint("cannot lose its second item while it is dual-stack", "set ipFamilyPolicy: SingleStack")
	}
}

func sameLoadBalancer(spec change) {
	if spec.old.get("type").value() == "LoadBalancer" && spec.new.get("type").value() == "LoadBalancer" {
		spec.field("loadBalancerClass").forbidChanges()
		spec.field("healthCheckNodePort").forbidChangesIfInBoth()
	}
}
