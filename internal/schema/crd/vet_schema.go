package crd

import (
	"errors"
	"regexp/syntax"
	"slices"

	"yamlsplit/internal/document"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/schema"
)

// setting is what a schema's place in the whole decides about it.
type setting struct {
	isRoot bool
	// unmatched is set below a list whose items the server cannot pair with their old selves.
	unmatched bool
	// values is how many the schema can apply to in one object, or unbounded.
	values float64
}

// times returns the setting of the items of a list or map that has at most so many.
func (s setting) times(most document.Node) setting {
	if most.IsNull() || s.values == unbounded {
		return setting{unmatched: s.unmatched, values: unbounded}
	}
	return setting{unmatched: s.unmatched, values: s.values * max(0, number(most))}
}

func nameOf(keyword document.Node) string { return problem.Quote(keyword.Key().Text()) }

// forbid reports each of the keywords that is there.
func (v *vetter) forbid(where string, keywords ...document.Node) {
	for _, n := range keywords {
		if !n.IsNull() {
			v.faults = append(v.faults, schema.Fault{
				Class: schema.Conflict, Node: n, At: n.Key(),
				Message: nameOf(n) + " is not allowed " + where, Hint: "delete it",
			})
		}
	}
}

// ifContent returns the zero Node for a keyword that the server takes for absent.
func ifContent(n document.Node) document.Node {
	if hasContent(n) {
		return n
	}
	return document.Node{}
}

func (v *vetter) rootSchema(root document.Node, hasStatus bool) {
	var k keywords
	k.read(root)
	v.forbid("at the root of a schema", k.additional, ifContent(k.nullable))
	if hasStatus {
		v.forbid("at the root of a schema that has the status subresource", k.def, ifContent(k.enum),
			ifContent(k.allOf), ifContent(k.anyOf), ifContent(k.oneOf), k.not, k.minProperties, k.maxProperties,
			ifContent(k.embedded), ifContent(k.intOrString), k.mapType)
	}
	v.rootMetadata(k.properties.Get("metadata"))
	for _, name := range []string{"apiVersion", "kind", "metadata"} {
		v.forbid("for an object's "+name, k.properties.Get(name, "default"))
	}
	v.structural(root, setting{isRoot: true, values: 1})
	if len(v.faults) == 0 {
		v.describesAll(&k, root)
	}
}

func (v *vetter) rootMetadata(metadata document.Node) {
	const where = `in the schema of "metadata", which may only limit name and generateName`
	for key, value := range metadata.Pairs() {
		if !slices.Contains([]string{"type", "properties", "default", "example", "externalDocs"}, key.Text()) {
			v.forbid(where, ifContent(value))
		}
	}
	for key, property := range metadata.Get("properties").Pairs() {
		if !key.Is("name") && !key.Is("generateName") {
			v.forbid(where, property)
		}
		v.forbid("for an object's metadata", property.Get("default"))
	}
}

// structural checks a schema and those below it. Defaults and rules are tried only on one that is otherwise sound.
func (v *vetter) structural(n document.Node, s setting) {
	before := len(v.faults)
	var k keywords
	k.read(n)
	v.typed(&k, s.isRoot)
	if len(v.faults) == before {
		v.extensions(&k)
		v.list(&k)
	}
	v.limits(&k)
	below := setting{unmatched: s.unmatched, values: s.values}
	for _, property := range k.properties.Pairs() {
		v.structural(property, below)
	}
	if k.additional.Kind() == document.Mapping {
		v.structural(k.additional, s.times(k.maxProperties))
	}
	if k.items.Kind() == document.Mapping {
		item := s.times(k.maxItems)
		item.unmatched = s.unmatched || !k.listType.Is("map")
		v.structural(k.items, item)
	}
	if len(v.faults) == before && k.validations.Len() > 0 {
		v.rules(&k, s)
	}
	if len(v.faults) == before && !k.def.IsNull() {
		v.defaultValue(&k)
	}
}

func (v *vetter) typed(k *keywords, isRoot bool) {
	isObject := isRoot || isSet(k.embedded)
	switch {
	case k.typ.Text() == "" && (isSet(k.embedded) || !isSet(k.intOrString) && !isSet(k.preserve)):
		fault := missing(k.node, "type", `this schema has no "type", so the CRD is not structural`)
		fault.Hint = `add a "type", or x-kubernetes-preserve-unknown-fields: true`
		v.faults = append(v.faults, fault)
	case k.typ.Text() == "":
	case isObject:
		v.choose(k.typ, "object")
	case k.typ.Is("array") && k.items.Kind() < document.Sequence:
		v.faults = append(v.faults, missing(k.node, "items", `the schema of an array needs "items"`))
	default:
		v.choose(k.typ, "string", "integer", "number", "boolean", "array", "object")
	}
	if isObject {
		v.needType(k.properties.Get("apiVersion"), "string")
		v.needType(k.properties.Get("kind"), "string")
		v.needType(k.properties.Get("metadata"), "object")
	}
}

// needType leaves a type that is missing, or is none of OpenAPI's, to typed.
func (v *vetter) needType(n document.Node, want string) {
	if t := n.Get("type"); slices.Contains([]string{"string", "integer", "number", "boolean", "object"}, t.Text()) {
		v.choose(t, want)
	}
}

func (v *vetter) extensions(k *keywords) {
	if k.preserve.Is("false") {
		v.fail(k.preserve, nameOf(k.preserve)+" can only be true", "delete it")
	}
	if isSet(k.intOrString) {
		v.forbid("with x-kubernetes-int-or-string", ifContent(k.preserve), ifContent(k.embedded))
	}
	if isSet(k.embedded) {
		v.forbid("with x-kubernetes-embedded-resource", k.additional)
		if !isSet(k.preserve) {
			v.need(k.node, "properties")
		}
	}
	if kind := k.additional.Kind(); kind > document.Bool && kind != document.Mapping {
		v.report(schema.WrongType, k.additional, `"additionalProperties" must be a schema, true or false`,
			"write it like {type: string}")
	} else if k.properties.Len() > 0 && !isSet(k.additional) {
		v.forbid(`beside "properties"`, k.additional)
	}
	v.choose(k.mapType, "granular", "atomic")
	if !k.typ.Is("object") {
		v.forbid(`unless the type is "object"`, k.mapType)
	}
}

func (v *vetter) list(k *keywords) {
	if k.items.Kind() == document.Sequence {
		v.fail(k.items, `"items" must be one schema, not a list`, `delete the "-"`)
		return
	}
	before := len(v.faults)
	v.choose(k.listType, "atomic", "set", "map")
	if !k.typ.Is("array") {
		v.forbid(`unless the type is "array"`, k.listType)
	}
	switch item := k.items; {
	case len(v.faults) > before:
	case k.listType.Is("map"):
		v.forbid("in the items of a list of type map", ifContent(item.Get("nullable")))
		v.needType(item, "object")
		if v.need(k.node, "x-kubernetes-list-map-keys") && item.Get("type").Is("object") {
			v.listKeys(k.listKeys, item)
		}
	case k.listKeys.Len() > 0:
		v.forbid("unless x-kubernetes-list-type is map", k.listKeys)
	case k.listType.Is("set"):
		v.forbid("in the items of a set", ifContent(item.Get("nullable")))
		v.choose(item.Get("x-kubernetes-list-type"), "atomic")
		if item.Get("type").Is("object") && !item.Get("x-kubernetes-map-type").Is("atomic") {
			v.conflict(item, "the objects in a set must be atomic", "add x-kubernetes-map-type: atomic")
		}
	}
}

func (v *vetter) listKeys(keys, item document.Node) {
	properties, required := map[string]document.Node{}, map[string]bool{}
	for key, property := range item.Get("properties").Pairs() {
		properties[key.Text()] = property
	}
	for name := range item.Get("required").Items() {
		required[name.Text()] = true
	}
	seen := map[string]bool{}
	for key := range keys.Items() {
		property, exists := properties[key.Text()]
		fail := func(what, hint string) { v.conflict(key, "the list's key "+key.Shown()+" "+what, hint) }
		switch typ := property.Get("type"); {
		case !exists:
			fail("is not a property of its items", "name one of their properties")
		case seen[key.Text()]:
			fail("is listed twice", "delete one of the two")
		case typ.Is("array"), typ.Is("object"), isSet(property.Get("nullable")):
			fail("must be a scalar that cannot be null", "choose another property")
		case !required[key.Text()] && property.Get("default").IsNull():
			fail("must be required or have a default", `add it to "required" of the items`)
		}
		seen[key.Text()] = true
	}
}

// limits checks what any schema may have, be it structural or a branch of another.
func (v *vetter) limits(k *keywords) {
	v.forbid("in a CRD", ifContent(k.unsupported))
	if isSet(k.uniqueItems) {
		v.fail(k.uniqueItems, `"uniqueItems" cannot be true in a CRD`, "use x-kubernetes-list-type: set")
	}
	if hasContent(k.pattern) {
		v.pattern(k.pattern)
	}
	if !isIntOrString(k.anyOf) {
		v.branches(k.anyOf)
	}
	v.branches(k.allOf)
	v.branches(k.oneOf)
	v.branch(k.not)
}

func (v *vetter) pattern(n document.Node) {
	_, err := syntax.Parse(n.Text(), syntax.Perl)
	if reason, failed := errors.AsType[*syntax.Error](err); failed {
		v.fail(n, "the pattern is not a valid regular expression: "+reason.Code.String(),
			"use Go's syntax, which has no look-arounds or back-references")
	}
}

// isIntOrString recognises the one anyOf that may have types.
func isIntOrString(anyOf document.Node) bool {
	var names []string
	for branch := range anyOf.Items() {
		if branch.Len() == 1 {
			names = append(names, branch.Get("type").Text())
		}
	}
	return anyOf.Len() == 2 && slices.Equal(names, []string{"integer", "string"})
}

func (v *vetter) branches(list document.Node) {
	for n := range list.Items() {
		v.branch(n)
	}
}

// branch checks a schema under allOf, anyOf, oneOf or not, which may limit values and not describe them.
func (v *vetter) branch(n document.Node) {
	if n.Kind() != document.Mapping {
		return
	}
	var k keywords
	k.read(n)
	v.forbid("under allOf, anyOf, oneOf or not", ifContent(k.typ), k.additional, k.def, ifContent(k.title),
		ifContent(k.description), ifContent(k.nullable), k.preserve, ifContent(k.embedded), ifContent(k.intOrString),
		ifContent(k.listKeys), k.listType, k.mapType, ifContent(k.validations), k.properties.Get("metadata"))
	v.limits(&k)
	v.branch(k.items)
	for _, property := range k.properties.Pairs() {
		v.branch(property)
	}
}

// describesAll checks that the fields which a root's branches limit are also described outside them.
func (v *vetter) describesAll(k *keywords, described document.Node) {
	branches := []document.Node{k.not}
	for _, list := range []document.Node{k.allOf, k.anyOf, k.oneOf} {
		branches = slices.AppendSeq(branches, list.Items())
	}
	for _, n := range branches {
		v.describes(n, described)
	}
}

func (v *vetter) describes(branch, described document.Node) {
	if branch.IsNull() {
		return
	}
	if described.IsNull() {
		v.conflict(branch, nameOf(branch)+" is limited here, and the schema does not describe it",
			"add it to the schema outside allOf, anyOf, oneOf and not")
		return
	}
	var k keywords
	k.read(branch)
	v.describesAll(&k, described)
	v.describes(k.items, described.Get("items"))
	for key, property := range k.properties.Pairs() {
		v.describes(property, described.Get("properties", key.Text()))
	}
}

// defaultValue checks a default against its own schema.
func (v *vetter) defaultValue(k *keywords) {
	digest := k.node.Digest()
	if soundDefaults.has(digest) {
		return
	}
	// The schema is walked as a struct with this one field, so that the messages name it.
	m := v.load(k.node, false)
	holder := &model{fields: map[string]*model{"default": m}, ruled: m.ruled}
	holder.Type = &schema.Type{Shape: schema.Struct, Open: true}
	holder.Fields = map[string]schema.Field{"default": {Type: m.Type}}
	faults := holder.check(&v.walker, k.node)
	v.faults = append(v.faults, faults...)
	if len(faults) == 0 {
		soundDefaults.add(digest)
	}
}
