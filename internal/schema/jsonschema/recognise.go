package jsonschema

import (
	"slices"
	"strings"

	"yamlsplit/internal/document"
)

// This file tells a schema from other JSON, such as a server's error message, which would accept every object.

// isSchema reports whether JSON is the schema of an object. One that describes the object's content may have
// keywords of its own. One that says little, as {"type": "object"} does, may have no other keys than JSON Schema's.
func isSchema(root document.Node) bool {
	var describesContent, saysLittle, hasForeignKey bool
	for key, value := range root.Pairs() {
		if !fitsKeyword(key.Text(), value) {
			return false
		}
		switch key.Text() {
		case "properties", "patternProperties", "allOf", "anyOf", "oneOf", "if":
			describesContent = describesContent || value.Len() > 0
		case "$ref": // the converter refuses one that leads nowhere
			describesContent = true
		case "type", "required", "additionalProperties":
			saysLittle = true
		default:
			hasForeignKey = hasForeignKey || !isOtherKeyword(key.Text())
		}
	}
	return describesContent || saysLittle && !hasForeignKey
}

// fitsKeyword reports whether a keyword at the root has a value of the right shape.
func fitsKeyword(keyword string, value document.Node) bool {
	isObject := func(n document.Node) bool { return n.Is("object") }
	switch keyword {
	case "type":
		return isObject(value) || slices.ContainsFunc(slices.Collect(value.Items()), isObject)
	case "properties", "patternProperties":
		return value.Kind() == document.Mapping && holdsSubschemas(value)
	case "allOf", "anyOf", "oneOf":
		return value.Kind() == document.Sequence && holdsSubschemas(value)
	case "additionalProperties", "if":
		return isSubschema(value)
	case "required":
		return value.Kind() == document.Sequence
	case "$ref":
		return value.Kind() == document.String
	}
	return true
}

func isSubschema(n document.Node) bool {
	return n.Kind() == document.Mapping || n.Kind() == document.Bool
}

func holdsSubschemas(collection document.Node) bool {
	for _, value := range collection.Pairs() {
		if !isSubschema(value) {
			return false
		}
	}
	for item := range collection.Items() {
		if !isSubschema(item) {
			return false
		}
	}
	return true
}

var otherKeywords = strings.Fields(`title description id definitions default example examples externalDocs
	deprecated nullable not then else minProperties maxProperties propertyNames dependencies dependentRequired
	dependentSchemas unevaluatedProperties`)

func isOtherKeyword(key string) bool {
	return strings.HasPrefix(key, "$") || strings.HasPrefix(key, "x-") || slices.Contains(otherKeywords, key)
}
