package schema

import (
	"encoding/pem"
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
			item.Report(Conflict, fmt.Sprintf("%s is already covered by %s", item.Show(), earlier.Show()),
				"delete one of the two")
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
	var first uint64
	for owner := range owners.items() {
		switch controller := owner.field("controller"); {
		case !controller.is("true"):
		case first == 0:
			first = owner.Digest()
		case first != owner.Digest(): // the server drops an exact repeat
			controller.Report(Conflict, "only one owner can be the controller", "delete this line")
		}
	}
}

func apiServiceName(service Value) {
	name, spec := service.field("metadata", "name"), service.field("spec")
	want := spec.field("version").text() + "." + spec.field("group").text()
	if name.isSet() && !name.is(want) && service.Sound() {
		name.Report(BadName, "an APIService's name must be its version and its group",
			fmt.Sprintf("name it %.300q", want))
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

func resourcesOrURLs(rule Value) {
	urls := rule.field("nonResourceURLs")
	if urls.isSet() && (rule.has("apiGroups") || rule.has("resources") || rule.has("resourceNames")) {
		urls.Report(Conflict, "a rule cannot cover both resources and URLs",
			`give "nonResourceURLs" a rule of their own`)
	}
}

// groupsLackVersions warns, since the server takes any text, and the rule then allows nothing.
func groupsLackVersions(groups Value) {
	for group := range groups.items() {
		if strings.Contains(group.Text(), "/") || group.Is("v1") {
			group.Report(Unwise, group.Show()+" is an API version, so the rule allows nothing in that group",
				`leave the version out; the group of "v1" is ""`)
		}
	}
}

func certificateRequest(v Value) {
	data, _ := DecodeBytes(v.Node)
	if block, _ := pem.Decode(data); block == nil || block.Type != "CERTIFICATE REQUEST" {
		v.Report(BadValue, v.Label()+" holds no certificate request", "encode the whole PEM file with base64 -w0")
	}
}
