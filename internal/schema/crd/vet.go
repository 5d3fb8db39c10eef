package crd

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"yamlsplit/internal/document"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/schema"
	"yamlsplit/internal/schema/lifecycle"
)

// vetter gathers the faults of one CRD.
type vetter struct {
	loader
	faults []schema.Fault
	walker schema.Walker
}

// Vet returns what the server would refuse in a CRD whose fields all have their right names and types.
func Vet(root document.Node, release lifecycle.Release) []schema.Fault {
	v := vetter{loader: loader{release: release, forVet: true, loaded: map[document.Node]*model{}}}
	if v.need(root, "spec") {
		v.spec(root)
	}
	locate(v.faults, root)
	return v.faults
}

func (v *vetter) spec(root document.Node) {
	spec := root.Get("spec")
	v.names(root)
	if v.need(spec, "scope") {
		v.choose(spec.Get("scope"), "Namespaced", "Cluster")
	}
	if n := spec.Get("preserveUnknownFields"); isSet(n) {
		v.fail(n, `"preserveUnknownFields" cannot be true`, "set x-kubernetes-preserve-unknown-fields in the schema")
	}
	if v.need(spec, "versions") {
		v.versions(spec.Get("versions"))
	}
	v.conversion(spec.Get("conversion"))
}

// pointAt returns where a report on a value belongs: for a list or mapping, at its key or else its first.
func pointAt(n, above document.Node) document.Node {
	if n.Kind() < document.Sequence {
		return n
	}
	if above.Kind() != document.Missing && n.Key() == above {
		return above
	}
	for key := range n.Pairs() {
		return key
	}
	return n
}

// locate says where to point for each fault that does not. A node does not know its key, so this takes a search.
func locate(faults []schema.Fault, root document.Node) {
	places := map[document.Node]document.Node{}
	for _, f := range faults {
		if f.At.Kind() == document.Missing {
			places[f.Node] = f.Node
		}
	}
	if len(places) == 0 {
		return
	}
	var search func(n, above document.Node)
	search = func(n, above document.Node) {
		if _, wanted := places[n]; wanted {
			places[n] = pointAt(n, above)
		}
		for key, value := range n.Pairs() {
			search(value, key)
		}
		for item := range n.Items() {
			search(item, above)
		}
	}
	search(root, document.Node{})
	for i := range faults {
		faults[i].At = cmp.Or(faults[i].At, places[faults[i].Node])
	}
}

func (v *vetter) report(class schema.Class, n document.Node, message, hint string) {
	v.faults = append(v.faults, schema.Fault{Class: class, Node: n, Message: message, Hint: hint})
}

func (v *vetter) fail(n document.Node, message, hint string) {
	v.report(schema.BadValue, n, message, hint)
}

func (v *vetter) conflict(n document.Node, message, hint string) {
	v.report(schema.Conflict, n, message, hint)
}

// need reports each field that is absent or empty, and returns whether there was none.
func (v *vetter) need(mapping document.Node, names ...string) bool {
	before := len(v.faults)
	for _, name := range names {
		if !hasContent(mapping.Get(name)) {
			v.faults = append(v.faults, missing(mapping, name, problem.Quote(name)+" is missing or empty"))
		}
	}
	return len(v.faults) == before
}

func missing(mapping document.Node, name, message string) schema.Fault {
	return schema.Fault{
		Class: schema.Missing, Node: mapping, Lacks: []string{name},
		Message: message, Hint: "add " + problem.Quote(name),
	}
}

// choose checks a value, if there is one, against its choices.
func (v *vetter) choose(n document.Node, choices ...string) {
	if n.IsNull() || slices.Contains(choices, n.Text()) {
		return
	}
	fault := schema.Fault{Class: schema.BadValue, Node: n, Hint: "use one of " + listed(choices)}
	fault.Message = fmt.Sprintf("%s is not a choice for %s", n.Shown(), problem.Quote(n.Key().Text()))
	v.faults = append(v.faults, fault.Suggesting(schema.Nearest(n.Text(), choices)))
}

func (v *vetter) label(n document.Node, noun string) {
	if !schema.IsLetterLabel(n.Text()) {
		v.report(schema.BadName, n, fmt.Sprintf("%s is not a valid %s", n.Shown(), noun),
			`use at most 63 lower-case letters, digits and "-", with a letter first and no "-" last`)
	}
}

func (v *vetter) names(root document.Node) {
	before := len(v.faults)
	spec := root.Get("spec")
	group, names := spec.Get("group"), spec.Get("names")
	if v.need(spec, "group") && !IsGroupName(group.Text()) {
		v.report(schema.BadName, group, group.Shown()+" is not a valid group for a CRD",
			"use a domain name in lower case, with at least one dot")
	}
	if !v.need(spec, "names") || !v.need(names, "plural", "kind") {
		return
	}
	v.label(names.Get("plural"), "plural")
	v.kindNames(names)
	if len(v.faults) > before {
		return
	}
	name, want := root.Get("metadata", "name"), names.Get("plural").Text()+"."+group.Text()
	if schema.IsSubdomain(name.Text()) && !name.Is(want) {
		v.report(schema.BadName, name, "a CRD's name must be its plural and its group", "name it "+problem.Quote(want))
	}
	if strings.HasSuffix("."+group.Text(), ".k8s.io") || strings.HasSuffix("."+group.Text(), ".kubernetes.io") {
		v.approval(root.Get("metadata"))
	}
}

// IsGroupName reports whether a CRD could have this API group.
func IsGroupName(name string) bool { return schema.IsSubdomain(name) && strings.Contains(name, ".") }

func (v *vetter) kindNames(names document.Node) {
	kind, listKind := names.Get("kind"), names.Get("listKind")
	for _, n := range []document.Node{kind, listKind} {
		if hasContent(n) && !IsKindName(n.Text()) {
			v.report(schema.BadName, n, n.Shown()+" is not a valid name for a kind",
				`use at most 63 letters, digits and "-", with a letter first`)
		}
	}
	if listKind.Is(kind.Text()) {
		v.conflict(listKind, `"listKind" must differ from "kind"`, "delete it")
	}
	if singular := names.Get("singular"); hasContent(singular) {
		v.label(singular, "singular")
	}
	for n := range names.Get("shortNames").Items() {
		v.label(n, "short name")
	}
	for n := range names.Get("categories").Items() {
		v.label(n, "category")
	}
}

// approval is what Kubernetes asks of a CRD in one of its own domains.
func (v *vetter) approval(metadata document.Node) {
	const key = "api-approved.kubernetes.io"
	n := metadata.Get("annotations", key)
	link, err := url.ParseRequestURI(n.Text())
	switch {
	case metadata.IsNull(), strings.HasPrefix(n.Text(), "unapproved"), err == nil && link.Host != "":
	case n.IsNull():
		fault := missing(metadata, "annotations", "a CRD in a group of Kubernetes' own needs the annotation "+key)
		fault.Hint = "use a domain of your own for the group, or add the annotation"
		v.faults = append(v.faults, fault)
	default:
		v.fail(n, key+` must be a URL, or begin with "unapproved"`, "give the address of the approval")
	}
}

func (v *vetter) versions(list document.Node) {
	seen, stored := map[string]bool{}, 0
	for entry := range list.Items() {
		if name := entry.Get("name"); v.need(entry, "name") {
			v.label(name, "name for a version")
			if seen[name.Text()] {
				v.conflict(name, "the version "+name.Shown()+" is listed twice", "delete or rename one of the two")
				return
			}
			seen[name.Text()] = true
		}
		if isSet(entry.Get("storage")) {
			stored++
		}
		v.version(entry)
	}
	if stored != 1 {
		v.conflict(list, fmt.Sprintf(`one version must have "storage: true", and %d have`, stored),
			"set it on the version in which objects are to be stored, and on no other")
	}
}

func (v *vetter) version(entry document.Node) {
	if warning := entry.Get("deprecationWarning"); !warning.IsNull() {
		text := warning.Text()
		if !isSet(entry.Get("deprecated")) {
			v.conflict(warning, "only a deprecated version may have a warning", `add "deprecated: true", or delete it`)
		} else if text == "" || len(text) > 256 || strings.ContainsFunc(text, isUnprintable) {
			v.fail(warning, "the warning must be one line of 1 to 256 bytes", "shorten it, or delete it")
		}
	}
	for column := range entry.Get("additionalPrinterColumns").Items() {
		if v.need(column, "name", "type", "jsonPath") {
			v.choose(column.Get("type"), "integer", "number", "string", "boolean", "date")
			v.pathUnder(column.Get("jsonPath"), ".")
		}
		if format := column.Get("format"); hasContent(format) {
			v.choose(format, "int32", "int64", "float", "double", "byte", "date", "date-time", "password")
		}
	}
	if scale := entry.Get("subresources", "scale"); !scale.IsNull() {
		v.need(scale, "specReplicasPath", "statusReplicasPath")
		v.pathUnder(scale.Get("specReplicasPath"), ".spec.")
		v.pathUnder(scale.Get("statusReplicasPath"), ".status.")
		v.pathUnder(scale.Get("labelSelectorPath"), ".spec.", ".status.")
	}
	if v.need(entry, "schema") && v.need(entry.Get("schema"), "openAPIV3Schema") {
		root := entry.Get("schema", "openAPIV3Schema")
		before := len(v.faults)
		v.rootSchema(root, !entry.Get("subresources", "status").IsNull())
		if len(v.faults) == before {
			v.selectableFields(entry.Get("selectableFields"), root)
		}
	}
}

func isUnprintable(r rune) bool { return !unicode.IsPrint(r) }

func (v *vetter) pathUnder(path document.Node, prefixes ...string) {
	begins := func(prefix string) bool { return strings.HasPrefix(path.Text(), prefix) }
	if hasContent(path) && !slices.ContainsFunc(prefixes, begins) {
		v.fail(path, fmt.Sprintf("the path %s must begin with %s", path.Shown(), strings.Join(prefixes, " or ")),
			"write it like .spec.replicas")
	}
}

// follow returns the schema of the field at a path, or the zero Node.
func follow(n document.Node, path string) document.Node {
	steps, ok := parsePath(path)
	if !ok {
		return document.Node{}
	}
	for _, step := range steps {
		if properties := n.Get("properties"); properties.Len() > 0 {
			n = properties.Get(step)
		} else {
			n = n.Get("additionalProperties")
		}
	}
	return n
}

func (v *vetter) selectableFields(list, root document.Node) {
	const most = 8
	if list.Len() > most {
		v.conflict(list, fmt.Sprintf("there may be %d selectable fields at most", most), "delete some")
		return
	}
	seen := map[string]bool{}
	for field := range list.Items() {
		path := field.Get("jsonPath")
		typeName := follow(root, path.Text()).Get("type").Text()
		switch {
		case !v.need(field, "jsonPath"):
		case seen[path.Text()]:
			v.conflict(path, "the path "+path.Shown()+" is listed twice", "delete one of the two")
		case strings.HasPrefix(path.Text(), ".metadata."), strings.Contains(path.Text(), "["),
			typeName != "string" && typeName != "integer" && typeName != "boolean":
			v.conflict(path, path.Shown()+" is not a field by which objects can be selected",
				"name a string, integer or boolean of the schema, outside metadata and lists")
		}
		seen[path.Text()] = true
	}
}
