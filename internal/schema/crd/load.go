package crd

import (
	"math"
	"sync"

	"yamlsplit/internal/document"
	"yamlsplit/internal/schema"
	"yamlsplit/internal/schema/lifecycle"
)

// model is one schema of a CRD: the type that the walk follows, and what CEL needs besides.
type model struct {
	*schema.Type
	k      keywords
	fields map[string]*model // of a Struct
	elem   *model            // of a List or Map

	defaulted []string // the fields that have a default
	// defaultForRules builds the model's own default once, however many objects lack the field.
	defaultForRules func() celDefault

	rules   []*rule
	ruled   bool // it, or a model below it, has rules
	dropped bool // the server deletes the value before it validates
}

// loader turns schemas into models. It makes the best of a faulty one, which Vet reports.
type loader struct {
	release lifecycle.Release
	// forVet makes models for a CRD's own defaults and rules. The server holds a
	// default to less than a resource: it fills in no others, and looks for no repeats.
	forVet bool
	loaded map[document.Node]*model // only for Vet, which asks for schemas within others
	// fromJSONSchema allows what FromJSONSchema lists.
	fromJSONSchema bool
}

// int32Enforced is the release from which "format: int32" bounds an integer.
const int32Enforced = 36

// loadVersion returns the model for an entry of a CRD's versions, or nil if it has no schema.
func loadVersion(entry document.Node, release lifecycle.Release) *model {
	root := entry.Get("schema", "openAPIV3Schema")
	if root.Kind() != document.Mapping {
		return nil
	}
	l := loader{release: release}
	m := l.loadRoot(root)
	if !entry.Get("subresources", "status").IsNull() {
		m.dropStatus()
	}
	if path := entry.Get("subresources", "scale", "specReplicasPath").Text(); path != "" {
		m.Checks = append(m.Checks, replicasAt(path))
	}
	return m
}

// dropStatus makes the status a subresource, which the server leaves out of an object that it creates.
func (m *model) dropStatus() {
	if status := m.fields["status"]; status != nil {
		status.dropped = true
		m.Fields["status"] = schema.Field{Type: onlyFieldNames(status.Type)}
	}
}

func (l *loader) loadRoot(n document.Node) *model {
	m := l.load(n, false)
	if m.Shape != schema.Struct {
		m.Type = &schema.Type{Shape: schema.Struct, Open: true, Fields: map[string]schema.Field{}}
		m.fields = map[string]*model{}
	}
	l.addHeader(m)
	return m
}

// load reads a structural schema. open is set for the items of a list that preserves unknown fields.
func (l *loader) load(n document.Node, open bool) *model {
	if m := l.loaded[n]; m != nil {
		return m
	}
	m := &model{}
	k := &m.k
	k.read(n)
	if !k.def.IsNull() {
		m.defaultForRules = sync.OnceValue(m.buildDefault)
	}
	open = open || isSet(k.preserve)
	switch {
	case k.hasUnknown && !l.forVet && !l.fromJSONSchema: // the resources are not to blame for a misspelt keyword
		m.Type = &schema.Type{Null: schema.NullIsKept}
		return m
	case isSet(k.intOrString):
		k.typ = document.Node{}
		m.Type = l.constraint(k, nil)
		m.Shape = schema.IntOrString
	case k.typ.Is("object"):
		l.loadObject(m, open)
	case k.typ.Is("array"):
		l.loadList(m, open)
	case k.typ.Text() == "":
		m.Type = l.constraint(k, nil)
	default:
		m.Type = l.scalar(k, k.typ.Text())
	}
	if k.typ.Text() != "" {
		m.Checks = append(m.Checks, l.generalChecks(k, m)...)
	}
	m.Null = nullRule(k)
	// A JSON Schema may have lost its CRD's "nullable".
	m.NullFailsApply = m.Null == schema.NullIsDropped && m.Shape != schema.Any && k.def.IsNull() &&
		!l.forVet && !l.fromJSONSchema
	for entry := range k.validations.Items() {
		m.rules = append(m.rules, newRule(entry, m))
	}
	m.ruled = m.ruled || len(m.rules) > 0
	if l.forVet {
		l.loaded[n] = m
	}
	return m
}

func nullRule(k *keywords) schema.NullRule {
	if isSet(k.nullable) {
		return schema.NullIsKept
	}
	return schema.NullIsDropped
}

func (l *loader) loadObject(m *model, open bool) {
	k := &m.k
	m.Type = &schema.Type{Required: texts(k.required), Checks: countProperties(k, m)}
	if k.additional.Kind() == document.Mapping {
		m.elem = l.load(k.additional, false)
		m.Shape = schema.Map
		m.Elem = m.elem.Type
		m.ruled = m.elem.ruled
		return
	}
	m.Shape = schema.Struct
	m.Open = open || isSet(k.additional)
	m.Fields = make(map[string]schema.Field, k.properties.Len())
	m.fields = make(map[string]*model, k.properties.Len())
	for key, property := range k.properties.Pairs() {
		name, field := key.Text(), l.load(property, false)
		m.fields[name] = field
		m.Fields[name] = schema.Field{Type: field.Type}
		m.ruled = m.ruled || field.ruled
		if !field.k.def.IsNull() && !l.forVet {
			m.Fields[name] = schema.Field{Type: field.Type, Default: field.k.def}
			m.defaulted = append(m.defaulted, name)
		}
	}
	if isSet(k.embedded) {
		l.addHeader(m)
		m.Checks = append(m.Checks, embeddedHeader)
	}
}

func (l *loader) loadList(m *model, open bool) {
	k := &m.k
	m.elem = l.load(k.items, open)
	m.ruled = m.elem.ruled
	m.Type = &schema.Type{Shape: schema.List, Elem: m.elem.Type, Size: bounds(k.minItems, k.maxItems)}
	// A null item takes the default, and one that has no type to break is let through.
	if item := &m.elem.k; !item.def.IsNull() || item.typ.Text() == "" && !isSet(item.intOrString) {
		m.Elem.Null = schema.NullIsKept
	}
	if k.isUnordered() && !l.forVet {
		m.Unique = &schema.Unique{Keys: texts(k.listKeys)}
	}
}

// addHeader gives a whole object the fields that it has whatever its schema says.
func (l *loader) addHeader(m *model) {
	text := &model{Type: &schema.Type{Shape: schema.String, Null: schema.NullIsDropped}}
	for _, name := range []string{"apiVersion", "kind"} {
		if m.fields[name] == nil {
			m.fields[name] = text
			m.Fields[name] = schema.Field{Type: text.Type}
		}
	}
	m.Fields["metadata"] = schema.Field{Type: schema.ObjectMeta()}
	// CEL sees only the names, unless the schema spells out more.
	metadata := &model{Type: &schema.Type{Shape: schema.Struct}, fields: map[string]*model{}}
	if stated := m.fields["metadata"]; stated != nil && stated.fields != nil {
		metadata = stated
		limits := &keywords{properties: stated.k.properties, required: stated.k.required}
		m.Checks = append(m.Checks, holdField("metadata", l.constraint(limits, stated)))
	}
	for _, name := range []string{"name", "generateName"} {
		if metadata.fields[name] == nil {
			metadata.fields[name] = text
		}
	}
	m.fields["metadata"] = metadata
}

// scalar returns the type for one of OpenAPI's names, with the limits that apply to it.
func (l *loader) scalar(k *keywords, typeName string) *schema.Type {
	t := &schema.Type{}
	switch typeName {
	case "boolean":
		t.Shape = schema.Bool
	case "string":
		t.Shape = schema.String
		t.Size = bounds(k.minLength, k.maxLength)
		t.Format = formatNamed(k.format.Text())
		t.Checks = matchPattern(k.pattern.Text())
		if k.typ.Is("string") {
			t.SetChoices(texts(k.enum))
		}
	case "integer", "number":
		t.Shape = schema.Float
		t.Checks = multipleOf(k.multipleOf)
		t.Range = bounds(k.minimum, k.maximum)
		if t.Range != nil {
			t.Range.ExclusiveMin = isSet(k.exclusiveMinimum)
			t.Range.ExclusiveMax = isSet(k.exclusiveMaximum)
		}
	}
	if typeName == "integer" {
		t.Shape = schema.Int64
		if k.format.Is("int32") && l.release >= int32Enforced {
			t.Shape = schema.Int32
		}
	}
	return t
}

// isBound leaves out what overflows when the server compares it with an integer.
func isBound(n document.Node) bool {
	return n.Kind() == document.Number && math.Abs(number(n)) < math.MaxInt64
}

func bounds(least, most document.Node) *schema.Range {
	if least.IsNull() && most.IsNull() {
		return nil
	}
	r := schema.Unbounded()
	if isBound(least) {
		r.Min = number(least)
	}
	if isBound(most) {
		r.Max = number(most)
	}
	return r
}
