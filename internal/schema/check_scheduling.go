package schema

import (
	"fmt"
	"strconv"
	"strings"
)

// currentNodeLabels warns of the labels that nodes are ceasing to carry.
func currentNodeLabels(selector Value) {
	for _, v := range selector.entries() {
		currentNodeLabel(v.key())
	}
}

func currentNodeLabel(v Value) {
	var current string
	switch string(v.Bytes()) {
	case "beta.kubernetes.io/os", "beta.kubernetes.io/arch":
		current = strings.TrimPrefix(v.Text(), "beta.")
	case "beta.kubernetes.io/instance-type":
		current = "node.kubernetes.io/instance-type"
	case "failure-domain.beta.kubernetes.io/zone", "failure-domain.beta.kubernetes.io/region":
		current = strings.Replace(v.Text(), "failure-domain.beta.", "topology.", 1)
	default:
		return
	}
	v.Report(Unwise, "the node label "+v.Show()+" is deprecated", "use "+strconv.Quote(current))
}

func labelKeysAreDistinct(term Value) {
	matched := repeats{}
	for key := range term.field("matchLabelKeys").items() {
		matched[key.text()] = key
	}
	for key := range term.field("mismatchLabelKeys").items() {
		if matched[key.text()].isSet() {
			matched.add(key.text(), key, Conflict, "label key")
		}
	}
}

func selectsPods(term Value) {
	if !term.has("labelSelector") && term.Sound() {
		term.Report(Unwise, `with no "labelSelector", this matches no pod`, "add one; {} matches every pod")
	}
}

func priorityValue(class Value) {
	const highest = 1_000_000_000
	name, value := class.field("metadata", "name"), class.field("value")
	builtIn := map[string]string{"system-node-critical": "2000001000", "system-cluster-critical": "2000000000"}
	fixed, isBuiltIn := builtIn[name.text()]
	switch number, _ := value.number(); {
	case isBuiltIn && value.is(fixed) && !class.has("globalDefault"):
	case strings.HasPrefix(name.text(), "system-"):
		name.Report(BadName, `names that begin with "system-" are kept for the built-in classes`, "choose another name")
	case number > highest:
		value.Report(BadValue, fmt.Sprintf(`"value" must be at most %d%s`, highest, value.butIs()), "lower it")
	}
}

// requestsAreDeclared checks the names by which a device claim's constraints and settings refer to its requests.
func requestsAreDeclared(claim Value) {
	declared := claim.field("requests").byName("name")
	for request := range claim.field("requests").items() {
		for choice := range request.field("firstAvailable").items() {
			if name := request.field("name").Bytes(); len(name) <= longestCandidate {
				declared[string(name)+"/"+choice.field("name").text()] = choice
			}
		}
	}
	for _, field := range [...]string{"constraints", "config"} {
		for item := range claim.field(field).items() {
			for name := range item.field("requests").items() {
				if !declared[name.text()].isSet() {
					refersToNothing(name, "request", declared, `name one of the claim's "requests"`)
				}
			}
		}
	}
}

func requestPolicies(device Value) {
	if device.field("allowMultipleAllocations").is("true") {
		return
	}
	for _, capacity := range device.field("capacity").entries() {
		capacity.field("requestPolicy").forbid(` unless "allowMultipleAllocations" is true`)
	}
}

func attributeHasDomain(v Value) {
	if !strings.Contains(v.noted().Text(), "/") {
		v.Report(BadValue, v.Show()+" has no domain", `write it like "example.org/size"`)
	}
}
