package jsonschema

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/emit"
	"yamlsplit/internal/schema/crd"
)

// converter rewrites a JSON Schema as the OpenAPI schema of a CRD.
type converter struct {
	root    document.Node
	fromCRD bool
	open    map[string]int // how often each reference is being followed
	written int            // bytes, counted again at each level
	err     error
}

// mostWritten bounds the work on references that multiply. The largest public schemas take a tenth of it.
const mostWritten = 256 << 20

// position is where a schema stands.
type position uint8

const (
	atRoot   position = iota
	inValue           // it describes a field or an item
	inBranch          // it only adds limits, within allOf, anyOf, oneOf, not, if, then or else
)

// keywords are those of a JSON Schema.
type keywords map[string]document.Node

// object is a JSON object whose values are JSON text.
type object map[string]string

func (o object) String() string {
	text := []byte{'{'}
	for i, key := range slices.Sorted(maps.Keys(o)) {
		if i > 0 {
			text = append(text, ',')
		}
		text = append(emit.String(text, []byte(key)), ':')
		text = append(text, o[key]...)
	}
	return string(append(text, '}'))
}

func list(items ...string) string { return "[" + strings.Join(items, ",") + "]" }

func jsonOf(n document.Node) string { return string(emit.JSON(nil, n)) }

const (
	anything = `{}`
	nothing  = `{"not":{}}`

	preserveUnknown = "x-kubernetes-preserve-unknown-fields"
	intOrString     = "x-kubernetes-int-or-string"
)

// convert returns a schema as JSON text.
func (c *converter) convert(n document.Node, at position) string {
	if n.Is("false") {
		return nothing
	}
	k, leave := c.resolve(n)
	defer leave()
	if c.err != nil {
		return anything
	}
	out := object{}
	for name, value := range k {
		c.convertKeyword(out, name, value)
	}
	convertBounds(out, k)
	convertType(out, k, at)
	c.convertBranches(out, k)
	if items := k["items"]; items.Kind() == document.Mapping && k["prefixItems"].IsNull() {
		out["items"] = c.convert(items, max(at, inValue))
	}
	c.convertFields(out, k, at)
	text := out.String()
	c.written += len(text)
	if c.written > mostWritten {
		c.err = errors.New("its references expand to more than the limit of 256 MiB")
	}
	return text
}

// convertKeyword converts the keywords that do not depend on others.
func (c *converter) convertKeyword(out object, name string, value document.Node) {
	switch name {
	case "format", "default", "enum", "nullable", "minimum", "maximum", "multipleOf", "minLength", "maxLength",
		"pattern", "minItems", "maxItems", "minProperties", "maxProperties", "required":
		out[name] = jsonOf(value)
	case "not", "if", "then", "else":
		out[name] = c.convert(value, inBranch)
	default:
		if strings.HasPrefix(name, "x-kubernetes-") {
			out[name] = jsonOf(value)
		}
	}
}

// convertBounds converts the limits that OpenAPI spells differently.
func convertBounds(out object, k keywords) {
	for exclusive, bound := range map[string]string{"exclusiveMinimum": "minimum", "exclusiveMaximum": "maximum"} {
		if k[exclusive].Kind() == document.Number {
			out[bound] = jsonOf(k[exclusive])
		}
		if k[exclusive].Kind() == document.Number || k[exclusive].Is("true") {
			out[exclusive] = "true"
		}
	}
	if only, found := k["const"]; found {
		out["enum"] = list(jsonOf(only))
	}
	if k["uniqueItems"].Is("true") && k["x-kubernetes-list-type"].IsNull() {
		out["x-kubernetes-list-type"] = `"set"`
	}
}

func convertType(out object, k keywords, at position) {
	names := typeNames(k)
	if slices.Contains(names, "null") {
		out["nullable"] = "true"
	}
	others := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == "null" })
	switch {
	case at == atRoot:
		out["type"] = `"object"`
	case k["format"].Is("int-or-string"), slices.Equal(others, []string{"integer", "string"}):
		out[intOrString] = "true"
	case len(others) == 1:
		out["type"] = string(emit.String(nil, []byte(others[0])))
	case len(names) > 0:
		out["allOf"] = anyOfTypes(others)
	case !k["additionalProperties"].IsNull() && !k["additionalProperties"].Is("true"):
		out["type"] = `"object"`
	}
}

// typeNames returns a schema's types in order, from "type" or from branches that each give only a type.
func typeNames(k keywords) (names []string) {
	if k["type"].Kind() == document.String {
		return []string{k["type"].Text()}
	}
	for name := range k["type"].Items() {
		names = append(names, name.Text())
	}
	for _, keyword := range []string{"anyOf", "oneOf"} {
		if len(names) == 0 && givesOnlyTypes(k[keyword]) {
			for branch := range k[keyword].Items() {
				names = append(names, branch.Get("type").Text())
			}
		}
	}
	slices.Sort(names)
	return names
}

func givesOnlyTypes(branches document.Node) bool {
	for branch := range branches.Items() {
		if branch.Len() != 1 || branch.Get("type").Kind() != document.String {
			return false
		}
	}
	return true
}

// anyOfTypes returns a branch that takes the values of some types. With none, it takes no value.
func anyOfTypes(names []string) string {
	if len(names) == 0 {
		return nothing
	}
	branches := make([]string, len(names))
	for i, name := range names {
		branches[i] = object{"type": string(emit.String(nil, []byte(name))), preserveUnknown: "true"}.String()
	}
	return object{"anyOf": list(branches...)}.String()
}

// convertBranches takes a single branch of allOf from convertType.
func (c *converter) convertBranches(out object, k keywords) {
	branches := map[string][]string{}
	if out["allOf"] != "" {
		branches["allOf"] = []string{out["allOf"]}
	}
	for _, keyword := range []string{"allOf", "anyOf", "oneOf"} {
		if keyword != "allOf" && k["type"].IsNull() && givesOnlyTypes(k[keyword]) {
			continue // they have become the type
		}
		for branch := range k[keyword].Items() {
			branches[keyword] = append(branches[keyword], c.convert(branch, inBranch))
		}
	}
	for keyword, all := range branches {
		out[keyword] = list(all...)
	}
}

func (c *converter) convertFields(out object, k keywords, at position) {
	properties := object{}
	for name, property := range k["properties"].Pairs() {
		// Catalogues add this to each object that has "properties", even where that is the name of a field.
		if !name.Is("additionalProperties") || !property.Is("false") {
			properties[name.Text()] = c.convert(property, max(at, inValue))
		}
	}
	if len(properties) > 0 {
		out["properties"] = properties.String()
	}
	patterns := object{}
	for pattern, property := range k["patternProperties"].Pairs() {
		patterns[pattern.Text()] = c.convert(property, max(at, inValue))
	}
	if len(patterns) > 0 {
		out["patternProperties"] = patterns.String()
	}

	others := k["additionalProperties"]
	// The server refuses the fields that a CRD does not list, whether or not the catalogue says so.
	isClosed := others.Is("false") || others.IsNull() && c.fromCRD && at != inBranch && len(properties) > 0
	switch {
	case others.Kind() == document.Mapping && len(properties) == 0 && len(patterns) == 0:
		out["additionalProperties"] = c.convert(others, max(at, inValue))
	case others.Kind() == document.Mapping:
		out[crd.OtherFields] = c.convert(others, max(at, inValue))
		out[preserveUnknown] = "true"
	case isClosed && len(patterns) > 0:
		out[crd.OtherFields] = "false"
		out[preserveUnknown] = "true"
	case !isClosed && out["type"] == `"object"`:
		out[preserveUnknown] = "true"
	}
}
