package schema

import (
	"fmt"
	"slices"
	"strings"

	"yamlsplit/internal/document"
)

func wildcardStandsAlone(list Value) {
	for item := range list.items() {
		if item.is("*") && list.Len() > 1 {
			item.Report(Conflict, `"*" must stand alone in `+list.Label(), "delete it, or the other items")
			return
		}
	}
}

// resourcesDoNotOverlap checks an admission rule's resources, where "*" may stand on either side of a "/".
func resourcesDoNotOverlap(list Value) {
	wildcards := map[string]Value{}
	covers := func(wildcard string, item Value) {
		if earlier, ok := wildcards[wildcard]; ok {
			item.Report(Conflict, fmt.Sprintf("%s is already covered by %s", item.Show(), earlier.Show()), "delete one of the two")
		}
	}
	var lastPlain Value
	for item := range list.items() {
		resource, part, hasPart := strings.Cut(item.text(), "/")
		switch {
		case item.is("*/*") && list.Len() > 1:
			item.Report(Conflict, `"*/*" must stand alone in `+list.Label(), "delete it, or the other items")
			return
		case hasPart:
			covers(resource+"/*", item)
			covers("*/"+part, item)
		default:
			lastPlain = item
		}
		if resource == "*" || part == "*" {
			wildcards[item.text()] = item
		}
	}
	// The server holds only the last resource without a "/" against "*".
	if lastPlain.isSet() && !lastPlain.is("*") {
		covers("*", lastPlain)
	}
}

func knownReviewVersion(versions Value) {
	isKnown := func(v Value) bool { return v.is("v1") || v.is("v1beta1") }
	if !slices.ContainsFunc(slices.Collect(versions.items()), isKnown) {
		versions.Report(BadValue, versions.Label()+" must include v1 or v1beta1", "add v1")
	}
}

// opposites returns a check that a list does not have both of two items.
func opposites(one, other string) Check {
	return func(list Value) {
		items := slices.Collect(list.items())
		i := slices.IndexFunc(items, func(v Value) bool { return v.is(one) })
		j := slices.IndexFunc(items, func(v Value) bool { return v.is(other) })
		if i >= 0 && j >= 0 {
			items[max(i, j)].Report(Conflict, fmt.Sprintf("%s cannot have both %s and %s", list.Label(), one, other),
				"delete one of the two")
		}
	}
}

func oneController(owners Value) {
	found := false
	for owner := range owners.items() {
		controller := owner.field("controller")
		if found && controller.is("true") {
			controller.Report(Conflict, "only one owner can be the controller", "delete this line")
		}
		found = found || controller.is("true")
	}
}

func apiServiceName(service Value) {
	name, spec := service.field("metadata", "name"), service.field("spec")
	if want := spec.field("version").text() + "." + spec.field("group").text(); name.isSet() && !name.is(want) {
		name.Report(BadName, "an APIService's name must be its version and its group", fmt.Sprintf("name it %.300q", want))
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

// onlyExempt checks what only the FlowSchema or priority level named "exempt" may have.
func onlyExempt(object Value) {
	if object.field("metadata", "name").is("exempt") {
		return
	}
	if precedence := object.field("spec", "matchingPrecedence"); precedence.is("1") {
		precedence.Report(BadValue, `only the schema named "exempt" may have the precedence 1`, "raise it")
	}
	if kind := object.field("spec", "type"); kind.is("Exempt") {
		kind.Report(BadValue, `only the level named "exempt" may be Exempt`, "write Limited")
	}
}

func namespacesOrWildcard(list Value) {
	for item := range list.items() {
		if !item.is("*") {
			item.checkFormat(formatNamed("namespace"))
		}
	}
}

func isMapping(v Value) {
	if v.Kind() != document.Mapping {
		v.Type = &Type{Shape: Map}
		v.reportWrongType()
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

func attributeHasDomain(v Value) {
	if !strings.Contains(v.noted().Text(), "/") {
		v.Report(BadValue, v.Show()+" has no domain", `write it like "example.org/size"`)
	}
}

func resourcesOrURLs(rule Value) {
	if urls := rule.field("nonResourceURLs"); urls.isSet() && (rule.has("apiGroups") || rule.has("resources") || rule.has("resourceNames")) {
		urls.Report(Conflict, "a rule cannot cover both resources and URLs", `give "nonResourceURLs" a rule of their own`)
	}
}
