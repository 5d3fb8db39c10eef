package rule

import (
	"fmt"

	"yamlsplit/internal/schema"
)

var statefulSetName = Rule{
	Name:      "statefulset-name",
	Summary:   "A StatefulSet's name is too long for it to make Pods",
	Help:      "Each Pod gets a label of the name and a hash, and a label has 63 characters at most. Keep to 52.",
	AppliesTo: wholeObjects,
	inspect:   inspectStatefulSetName,
}

func inspectStatefulSetName(s *subject) {
	// The hash is a 32-bit number in decimal. It has 10 digits three times in four, and fewer than 8 once in 400.
	const longestLabel, longestHash, shortestHash = 63, 10, 8
	const longestSafe = longestLabel - len("-") - longestHash
	if !s.goesToServer || !s.Is("apps", "StatefulSet") {
		return
	}
	name := s.Root.Get("metadata", "name")
	length := len(name.Bytes())
	if length <= longestSafe || !schema.IsLabel(name.Text()) {
		return
	}
	class, outcome := schema.BadValue, "can make no Pod"
	if length+len("-")+shortestHash <= longestLabel {
		class, outcome = schema.Unwise, "can make no Pod in most of its revisions"
	}
	s.reportOwn(class, name, fmt.Sprintf("a StatefulSet whose name has %d characters %s", length, outcome),
		fmt.Sprintf("shorten it to %d, so that the Pods' controller-revision-hash label fits", longestSafe))
}
