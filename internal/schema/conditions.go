package schema

import (
	"slices"
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/problem"
)

// condition is the end of a line of rules.txt, such as "if type=A|B" or "unless port".
type condition struct {
	path    []string
	values  []string // none if the field need only be set
	negated bool
	sibling bool // the path starts beside the field that the rule is for
}

func newCondition(conjunction, text string) condition {
	c := condition{negated: conjunction == "unless"}
	text, c.sibling = strings.CutPrefix(text, ".")
	path, values, hasValues := strings.Cut(text, "=")
	c.path = strings.Split(path, ".")
	if hasValues {
		c.values = strings.Split(values, "|")
	}
	return c
}

func (c condition) holds(v Value) bool {
	field := v.field(c.path...)
	if c.values == nil {
		return field.isSet() != c.negated
	}
	return slices.ContainsFunc(c.values, field.is) != c.negated
}

// describe words a condition that holds, as the end of a message.
func (c condition) describe(v Value) string {
	name := problem.Quote(strings.Join(c.path, "."))
	switch {
	case c.values == nil && c.negated:
		return " unless " + name + " is set"
	case c.values == nil:
		return " when " + name + " is set"
	case c.negated:
		return " unless " + name + " is " + either(c.values)
	}
	return " when " + name + " is " + v.field(c.path...).text()
}

// conditional is a rule for a field that holds only under a condition.
type conditional struct {
	condition
	target              []string
	required, forbidden bool
	limits              *Type // the field's own type, with only the rule's limits
}

func (t *Type) addConditional(path string, words []string, c condition) {
	target := strings.Split(path, ".")
	for c.sibling && len(target) > 1 {
		t, target = t.ownStruct(target[0]), target[1:]
	}
	t.at(c.path)
	field := t.at(target)
	rule := &conditional{
		condition: c, target: target,
		required:  slices.Contains(words, "required"),
		forbidden: slices.Contains(words, "forbidden"),
		limits:    &Type{Name: field.Name, Shape: field.Shape, Fields: field.Fields},
	}
	if field.Elem != nil {
		rule.limits.Elem = &Type{Shape: field.Elem.Shape, Fields: field.Elem.Fields}
	}
	rule.limits.apply(words)
	t.Checks = append(t.Checks, rule.check)
}

// at returns the type at a path, which may lead through lists.
func (t *Type) at(path []string) *Type {
	for _, name := range path {
		if t.Shape == List {
			t = t.Elem
		}
		if t.Fields[name].Type == nil {
			panic("rules.txt: " + t.Name + " has no field " + name)
		}
		t = t.Fields[name].Type
	}
	return t
}

func (r *conditional) check(v Value) {
	// Most rules are for a field that is not there.
	if !r.required && !leadsSomewhere(v.Node, r.target) || !r.holds(v) {
		return
	}
	before := v.w.errors
	r.follow(v, v, r.target)
	// The mistake may be in the condition's field, and then one finding is enough.
	if v.w.errors > before && !r.required {
		if field := v.field(r.path...); field.isSet() {
			field.markFaulty()
		} else {
			v.w.astray[r.path[len(r.path)-1]] = true
		}
	}
}

// leadsSomewhere reports whether anything is written at the end of a path.
func leadsSomewhere(n document.Node, path []string) bool {
	if len(path) == 0 || n.IsNull() {
		return !n.IsNull()
	}
	for item := range n.Items() {
		if leadsSomewhere(item, path) {
			return true
		}
	}
	return leadsSomewhere(n.Get(path[0]), path[1:])
}

// follow goes from v along the rest of the path, and applies the rule at its end.
func (r *conditional) follow(subject, v Value, path []string) {
	if v.Shape == List {
		for item := range v.items() {
			r.follow(subject, item, path)
		}
		return
	}
	field := v.field(path[0])
	switch {
	case !field.isSet():
		if r.required {
			v.lacksPath(path, r.describe(subject))
		}
	case len(path) > 1:
		r.follow(subject, field, path[1:])
	case r.forbidden:
		field.forbid(r.describe(subject))
	default:
		r.limit(subject, field)
	}
}

// limit checks a field against the rule's limits, and adds the condition to each message.
func (r *conditional) limit(subject, field Value) {
	w := field.w
	before := len(w.faults)
	field.Type = r.limits
	field.checkLimits()
	if field.Shape == List {
		for item := range field.items() {
			item.checkLimits()
			for _, check := range item.Checks {
				check(item)
			}
		}
	}
	for _, check := range field.Checks {
		check(field)
	}
	for i := before; i < len(w.faults); i++ {
		f := &w.faults[i]
		f.Message += "," + r.describe(subject)
		if r.negated && f.Class == BadValue { // a field that is added elsewhere could fix it
			f.Class, f.Node = Conflict, subject.Node
		}
	}
}
