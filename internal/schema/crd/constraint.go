package crd

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"yamlsplit/internal/document"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/schema"
)

// constraint reads a schema whose limits each apply only to values of the sort that they suit. It
// either has no type, or stands under allOf, anyOf, oneOf or not in outer, whose defaults it then sees.
func (l *loader) constraint(k *keywords, outer *model) *schema.Type {
	if typeName := k.typ.Text(); typeName != "" && typeName != "object" && typeName != "array" {
		t := l.scalar(k, typeName)
		t.Checks = append(t.Checks, l.generalChecks(k, outer)...)
		return t
	}
	var byKind [document.Mapping + 1]*schema.Type
	byKind[document.String] = l.scalar(k, "string")
	byKind[document.Number] = l.scalar(k, "number")
	byKind[document.Sequence] = l.listConstraint(k, outer)
	byKind[document.Mapping] = l.objectConstraint(k, outer)
	dispatch := func(v schema.Value) {
		if t := byKind[v.Kind()]; t != nil {
			hold(v, t)
		}
	}
	return &schema.Type{Checks: append([]schema.Check{dispatch}, l.generalChecks(k, outer)...)}
}

// hold reports the faults of a value against a second type.
func hold(v schema.Value, t *schema.Type) {
	for _, fault := range v.Try(t) {
		v.Add(fault)
	}
}

func holdField(name string, t *schema.Type) schema.Check {
	return ifSound(func(v schema.Value) {
		if n := v.Get(name); !n.IsNull() {
			hold(v.Child(n.Key(), n, t), t)
		}
	})
}

// nested reads a schema that constrains the values of outer, which may be nil if the CRD does not describe them.
func (l *loader) nested(n document.Node, outer *model) *schema.Type {
	var k keywords
	k.read(n)
	if l.fromJSONSchema && (k.typ.Is("object") || k.typ.Is("array")) {
		return l.load(n, false).Type
	}
	outer = cmp.Or(outer, &model{})
	t := l.constraint(&k, outer)
	t.Null = nullRule(&outer.k)
	return t
}

func (l *loader) listConstraint(k *keywords, outer *model) *schema.Type {
	t := &schema.Type{Shape: schema.List, Elem: &schema.Type{}, Size: bounds(k.minItems, k.maxItems)}
	switch {
	case k.items.IsNull():
	case outer == nil:
		t.Elem = l.load(k.items, true).Type
	default:
		t.Elem = l.nested(k.items, outer.elem)
	}
	t.Elem.Null = schema.NullIsKept
	return t
}

func (l *loader) objectConstraint(k *keywords, outer *model) *schema.Type {
	if outer == nil {
		m := &model{k: *k}
		l.loadObject(m, true)
		return m.Type
	}
	t := &schema.Type{Shape: schema.Struct, Open: true, Fields: map[string]schema.Field{}}
	t.Required = texts(k.required)
	t.Checks = countProperties(k, outer)
	add := func(name string, limits document.Node) {
		stated := cmp.Or(outer.fields[name], outer.elem, &model{})
		field := schema.Field{Type: &schema.Type{Null: nullRule(&stated.k)}}
		if !limits.IsNull() {
			field.Type = l.nested(limits, stated)
		}
		if outer.fields[name] != nil && !stated.k.def.IsNull() && !l.forVet {
			field.Default = stated.k.def
			t.Checks = append(t.Checks, holdDefault(name, field))
		}
		t.Fields[name] = field
	}
	for key, limits := range k.properties.Pairs() {
		add(key.Text(), limits)
	}
	for _, name := range t.Required {
		if _, described := t.Fields[name]; !described {
			add(name, document.Node{})
		}
	}
	return t
}

// holdDefault applies a nested schema's limits to the default that stands in for an absent field.
func holdDefault(name string, field schema.Field) schema.Check {
	var once sync.Once
	var fits bool
	return func(v schema.Value) {
		if !v.Get(name).IsNull() {
			return
		}
		once.Do(func() { fits = v.Child(field.Default.Key(), field.Default, field.Type).FitsAlone() })
		if !fits {
			v.Report(schema.Conflict, fmt.Sprintf("the default of %s does not suit %s", problem.Quote(name), v.Label()),
				"set "+problem.Quote(name))
		}
	}
}

// generalChecks are for the keywords that apply to a value of any sort.
func (l *loader) generalChecks(k *keywords, outer *model) (checks []schema.Check) {
	if k.enum.Len() > 0 && !k.typ.Is("string") {
		checks = append(checks, amongValues(k.enum))
	}
	branches := func(list document.Node) (types []*schema.Type) {
		for branch := range list.Items() {
			types = append(types, l.nested(branch, outer))
		}
		return types
	}
	for _, t := range branches(k.allOf) {
		checks = append(checks, func(v schema.Value) { hold(v, t) })
	}
	if k.anyOf.Len() > 0 {
		checks = append(checks, alternatives{branches(k.anyOf), fieldChoice(k.anyOf), false}.check)
	}
	if k.oneOf.Len() > 0 {
		checks = append(checks, alternatives{branches(k.oneOf), fieldChoice(k.oneOf), true}.check)
	}
	if !k.not.IsNull() {
		checks = append(checks, ruleOut(l.nested(k.not, outer), texts(k.not.Get("required"))))
	}
	if l.fromJSONSchema {
		checks = append(checks, l.jsonSchemaChecks(k, outer)...)
	}
	for i, check := range checks {
		checks[i] = ifSound(check)
	}
	return checks
}

// ifSound keeps one mistake from being reported twice.
func ifSound(check schema.Check) schema.Check {
	return func(v schema.Value) {
		if v.Sound() {
			check(v)
		}
	}
}

// alternatives are the branches of anyOf or oneOf.
type alternatives struct {
	types      []*schema.Type
	fields     []string // the one field that each asks for, if that is all that they do
	exactlyOne bool
}

func fieldChoice(branches document.Node) (names []string) {
	for branch := range branches.Items() {
		required := texts(branch.Get("required"))
		if len(required) != 1 || branch.Len() != 1 {
			return nil
		}
		names = append(names, required[0])
	}
	return names
}

func (a alternatives) check(v schema.Value) {
	// Each branch is tried once only. A second try for the hint would double the time at each level of nesting.
	reasons := make([]schema.Fault, len(a.types))
	fitting := 0
	for i, t := range a.types {
		if !v.HasShape(t) { // wording that can wait
			continue
		}
		if faults := v.Try(t); len(faults) > 0 {
			reasons[i] = faults[0]
		} else if fitting++; !a.exactlyOne {
			return
		}
	}
	switch {
	case fitting == 1:
	case a.fields != nil && fitting == 0:
		v.Report(schema.Conflict, v.Label()+" needs one of "+listed(a.fields), "add one of them")
	case a.fields != nil:
		v.Report(schema.Conflict, v.Label()+" may have only one of "+listed(a.fields), "keep one of them")
	case fitting == 0:
		for i, t := range a.types {
			if !v.HasShape(t) {
				reasons[i] = append(v.Try(t), schema.Fault{})[0] // there is none past the limit of steps
			}
		}
		v.Report(schema.Conflict, v.Label()+" has none of the forms that its CRD allows", advice(reasons))
	default:
		v.Report(schema.Conflict, fmt.Sprintf("%s has %d of the forms that its CRD allows", v.Label(), fitting),
			"delete fields until it has only one")
	}
}

// advice words the first fault of each of the first few branches.
func advice(faults []schema.Fault) string {
	const lead = "fix one of these: "
	var reasons []string
	for _, first := range faults[:min(len(faults), 3)] {
		reason, isNested := strings.CutPrefix(first.Hint, lead)
		if !isNested {
			reason = first.Message
		}
		reasons = append(reasons, reason)
	}
	return lead + shorten(strings.Join(slices.Compact(reasons), "; "))
}

func ruleOut(t *schema.Type, required []string) schema.Check {
	hint := `see what stands under "not" in its schema`
	if len(required) > 0 {
		hint = "change or delete " + listed(required)
	}
	return func(v schema.Value) {
		if v.Fits(t) {
			v.Report(schema.Conflict, v.Label()+" has a form that its CRD rules out", hint)
		}
	}
}

// listed quotes the first few names.
func listed(names []string) string {
	const most = 8
	var quoted []string
	for _, name := range names[:min(len(names), most)] {
		quoted = append(quoted, problem.Quote(name))
	}
	if len(names) > most {
		quoted = append(quoted, "...")
	}
	return strings.Join(quoted, ", ")
}
