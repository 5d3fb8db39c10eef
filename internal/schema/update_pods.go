package schema

import (
	"slices"
	"strconv"
	"strings"
)

func samePodAnnotations(annotations change) {
	for _, key := range annotations.keys() {
		isAppArmor := strings.HasPrefix(key, "container.apparmor.security.beta.kubernetes.io/")
		isServers := annotations.isExport && annotations.new.get(key) == nil
		if isAppArmor && !isServers {
			annotations.field(key).forbidChanges()
		}
	}
}

// allowInjectedFields leaves out all that only an exported Pod has. Admission may add anything to a Pod, even sidecars.
func allowInjectedFields(c change) {
	if !c.isExport || !c.isInBoth() {
		return
	}
	for _, key := range c.keys() {
		if field := c.field(key); field.new == nil || field.new.isServers {
			c.allow(key)
		} else {
			allowInjectedFields(field)
		}
	}
	if c.new.Unique != nil && len(c.new.Unique.Keys) > 0 {
		c.old.items = itemsAlsoIn(c.new, c.old.items, c.new.Unique.Keys[0])
	}
	for _, item := range c.items() {
		allowInjectedFields(item)
	}
}

// itemsAlsoIn returns the items for which a list has one with the same value of a key.
func itemsAlsoIn(list *stored, items []*stored, key string) []*stored {
	isListed := map[string]bool{}
	for _, item := range list.items {
		isListed[item.get(key).value()] = true
	}
	return slices.DeleteFunc(items, func(item *stored) bool { return !isListed[item.get(key).value()] })
}

func onlyShorterDeadline(deadline change) {
	deadline.forbidRemoval()
	before, oldErr := strconv.Atoi(deadline.old.value())
	after, newErr := strconv.Atoi(deadline.new.value())
	if oldErr == nil && newErr == nil && after > before {
		deadline.refuse("cannot be raised" + deadline.fromTo())
	}
}

func onlyAddedTolerations(tolerations change) {
	// The seconds of a toleration may change.
	identity := func(toleration *stored) (id [4]string) {
		for i, name := range []string{"key", "operator", "value", "effect"} {
			id[i] = toleration.get(name).value()
		}
		return id
	}
	// Admission adds these two to each Pod that lacks them.
	isKept := map[[4]string]bool{
		{"node.kubernetes.io/not-ready", "Exists", "", "NoExecute"}:   true,
		{"node.kubernetes.io/unreachable", "Exists", "", "NoExecute"}: true,
	}
	for _, toleration := range tolerations.new.list() {
		isKept[identity(toleration)] = true
	}
	isLost := func(toleration *stored) bool { return !isKept[identity(toleration)] }
	if !tolerations.isUnknown() && slices.ContainsFunc(tolerations.old.list(), isLost) {
		tolerations.refuse("can get more items, but none can be changed or removed")
	}
}

// gatedPodScheduling lets scheduling gates go, and lets a Pod that has some be narrowed down to fewer nodes.
func gatedPodScheduling(spec change) {
	gates := spec.field("schedulingGates")
	oldGates := gates.old.byName()
	for i, gate := range gates.new.list() {
		gates.item(i, oldGates[gate.get("name").value()]).forbidAddition()
	}
	spec.allow("schedulingGates")
	if len(oldGates) == 0 {
		return
	}
	selector := spec.field("nodeSelector")
	for _, key := range selector.keys() {
		if selector.old.get(key) != nil {
			selector.field(key).forbidChanges()
		}
	}
	onlyNarrowerTerms(
		spec.field("affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution", "nodeSelectorTerms"))
	spec.allow("nodeSelector")
	allowNodeAffinity(spec)
}

func onlyNarrowerTerms(terms change) {
	if terms.old != nil && len(terms.old.items) != len(terms.new.list()) {
		terms.forbidChanges()
		return
	}
	for _, term := range terms.items() {
		onlyAddedItems(term.field("matchExpressions"))
		onlyAddedItems(term.field("matchFields"))
	}
}

// samePodRequests compares only what both versions write, since the server derives the rest from the containers.
func samePodRequests(requests change) {
	for _, key := range requests.keys() {
		requests.field(key).forbidChangesIfInBoth()
	}
}
