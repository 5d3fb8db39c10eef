package crd

import (
	"fmt"
	"regexp"

	"yamlsplit/internal/document"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/schema"
	"yamlsplit/internal/schema/lifecycle"
)

// OtherFields is the keyword that holds a JSON Schema's additionalProperties
// where it stands beside properties or patternProperties, which no CRD allows.
const OtherFields = "x-other-fields"

// FromJSONSchema returns the version that a JSON Schema describes, once that is written as a CRD's would be.
// It may also use if, then, else, patternProperties and OtherFields, and give types within allOf, anyOf and oneOf.
func FromJSONSchema(name, location, openAPI string, release lifecycle.Release) *Version {
	l := loader{release: release, fromJSONSchema: true}
	m := l.loadRoot(parseJSON(openAPI))
	m.dropStatus() // a JSON Schema does not say whether status is a subresource, and nearly all are
	return &Version{Name: name, Served: true, Location: location, root: func() *model { return m }}
}

// jsonSchemaChecks are for the keywords that no CRD has.
func (l *loader) jsonSchemaChecks(k *keywords, outer *model) (checks []schema.Check) {
	if !k.node.Get("if").IsNull() {
		condition := l.nested(k.node.Get("if"), outer)
		then, otherwise := l.nested(k.node.Get("then"), outer), l.nested(k.node.Get("else"), outer)
		checks = append(checks, func(v schema.Value) {
			if len(v.Try(condition)) == 0 {
				hold(v, then)
			} else {
				hold(v, otherwise)
			}
		})
	}
	if !k.node.Get("patternProperties").IsNull() || !k.node.Get(OtherFields).IsNull() {
		checks = append(checks, l.fieldsByPattern(k))
	}
	return checks
}

func (l *loader) fieldsByPattern(k *keywords) schema.Check {
	type fieldPattern struct {
		name *regexp.Regexp
		*schema.Type
	}
	var patterns []fieldPattern
	others := k.node.Get(OtherFields)
	for key, value := range k.node.Get("patternProperties").Pairs() {
		if name, err := regexp.Compile(key.Text()); err == nil {
			patterns = append(patterns, fieldPattern{name, l.load(value, false).Type})
		} else {
			others = document.Node{} // there is no telling which fields the pattern takes
		}
	}
	otherType := l.load(others, false).Type
	return func(v schema.Value) {
		for key, value := range v.Pairs() {
			if value.IsNull() {
				continue
			}
			isKnown := !k.properties.Get(key.Text()).IsNull()
			for _, pattern := range patterns {
				if pattern.name.Match(key.Bytes()) {
					isKnown = true
					hold(v.Child(key, value, pattern.Type), pattern.Type)
				}
			}
			switch {
			case isKnown:
			case others.Is("false"):
				v.Add(unmatchedField(v, key))
			default:
				hold(v.Child(key, value, otherType), otherType)
			}
		}
	}
}

func unmatchedField(v schema.Value, key document.Node) schema.Fault {
	message := fmt.Sprintf("%s has no field %s", v.Label(), problem.Quote(key.Text()))
	if key.MayBeSecret() {
		message = v.Label() + " has no such field"
	}
	const hint = "delete it, or check its spelling and indentation"
	return schema.Fault{Class: schema.UnknownField, Node: key, At: key, Message: message, Hint: hint}
}
