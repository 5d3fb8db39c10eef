package crd

import "yamlsplit/internal/document"

// keywords are the fields of one OpenAPI schema. One that is absent or null is the zero Node.
type keywords struct {
	node document.Node // the schema itself

	typ, format, title, description, def, enum, nullable         document.Node
	minimum, maximum, exclusiveMinimum, exclusiveMaximum         document.Node
	multipleOf, minLength, maxLength, pattern                    document.Node
	items, minItems, maxItems, uniqueItems                       document.Node
	properties, additional, required, minProperties              document.Node
	maxProperties, allOf, anyOf, oneOf, not                      document.Node
	preserve, embedded, intOrString, listType, listKeys, mapType document.Node
	validations                                                  document.Node

	unsupported document.Node // the value of a JSON Schema keyword that Kubernetes does without
	hasUnknown  bool
}

func (k *keywords) read(schema document.Node) {
	*k = keywords{node: schema}
	for key, value := range schema.Pairs() {
		if slot := k.slot(key); slot != nil && !value.IsNull() {
			*slot = value
		}
	}
}

// slot returns where a keyword's value is kept, or nil if it is of no use.
func (k *keywords) slot(key document.Node) *document.Node {
	switch string(key.Bytes()) {
	case "type":
		return &k.typ
	case "format":
		return &k.format
	case "title":
		return &k.title
	case "description":
		return &k.description
	case "default":
		return &k.def
	case "enum":
		return &k.enum
	case "nullable":
		return &k.nullable
	case "minimum":
		return &k.minimum
	case "maximum":
		return &k.maximum
	case "exclusiveMinimum":
		return &k.exclusiveMinimum
	case "exclusiveMaximum":
		return &k.exclusiveMaximum
	case "multipleOf":
		return &k.multipleOf
	case "minLength":
		return &k.minLength
	case "maxLength":
		return &k.maxLength
	case "pattern":
		return &k.pattern
	case "items":
		return &k.items
	case "minItems":
		return &k.minItems
	case "maxItems":
		return &k.maxItems
	case "uniqueItems":
		return &k.uniqueItems
	case "properties":
		return &k.properties
	case "additionalProperties":
		return &k.additional
	case "required":
		return &k.required
	case "minProperties":
		return &k.minProperties
	case "maxProperties":
		return &k.maxProperties
	case "allOf":
		return &k.allOf
	case "anyOf":
		return &k.anyOf
	case "oneOf":
		return &k.oneOf
	case "not":
		return &k.not
	case "x-kubernetes-preserve-unknown-fields":
		return &k.preserve
	case "x-kubernetes-embedded-resource":
		return &k.embedded
	case "x-kubernetes-int-or-string":
		return &k.intOrString
	case "x-kubernetes-list-type":
		return &k.listType
	case "x-kubernetes-list-map-keys":
		return &k.listKeys
	case "x-kubernetes-map-type":
		return &k.mapType
	case "x-kubernetes-validations":
		return &k.validations
	case "$ref", "$schema", "id", "definitions", "dependencies", "patternProperties", "additionalItems":
		return &k.unsupported
	case "example", "externalDocs":
		return nil
	}
	k.hasUnknown = true
	return nil
}

func (k *keywords) isUnordered() bool { return k.listType.Is("set") || k.listType.Is("map") }

// isSet reports whether a flag is true.
func isSet(flag document.Node) bool { return flag.Kind() == document.Bool && flag.Is("true") }

// hasContent reports whether the server sees a value, where it takes "", false, [] and {} for none.
func hasContent(n document.Node) bool {
	if n.Kind() == document.Bool {
		return isSet(n)
	}
	return n.Len() > 0 || len(n.Bytes()) > 0
}

func texts(list document.Node) (all []string) {
	for item := range list.Items() {
		all = append(all, item.Text())
	}
	return all
}
