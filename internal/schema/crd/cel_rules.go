package crd

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/interpreter"

	"yamlsplit/internal/document"
	"yamlsplit/internal/schema"
)

// rule is an entry of x-kubernetes-validations.
type rule struct {
	entry              document.Node
	onCreate, onUpdate programs
	isOptional         bool // oldSelf is an optional value, so the rule runs even where there is no old one
}

// programs are a rule's expressions. Each is compiled on first use, and is nil if it cannot run here.
type programs struct{ test, explain func() cel.Program }

func newRule(entry document.Node, self *model) *rule {
	r := &rule{entry: entry, isOptional: isSet(entry.Get("optionalOldSelf"))}
	program := func(field string, result *cel.Type, suits func(*cel.Ast) bool) func() cel.Program {
		return sync.OnceValue(func() cel.Program {
			env, err := self.env(r.isOptional)
			if err != nil {
				return nil
			}
			ast, err := compile(env, entry.Get(field).Text(), result)
			if err != nil || !suits(ast) {
				return nil
			}
			// Running needs no schema, and programs of the one env share its functions.
			program, _ := baseEnv().Program(ast, append(metered(), cel.EvalOptions(cel.OptOptimize))...)
			return program
		})
	}
	needsNoOldValue := func(ast *cel.Ast) bool { return r.isOptional || !usesOldSelf(ast) }
	r.onCreate.test = program("rule", cel.BoolType, needsNoOldValue)
	r.onCreate.explain = program("messageExpression", cel.StringType, needsNoOldValue)
	r.onUpdate.test = program("rule", cel.BoolType, usesOldSelf)
	r.onUpdate.explain = program("messageExpression", cel.StringType, func(*cel.Ast) bool { return true })
	return r
}

// variables are what a rule sees.
type variables struct{ self, oldSelf ref.Val }

// evaluation is one run of a schema's rules over one object.
type evaluation struct {
	faults []schema.Fault
	faulty map[document.Node]bool
	flaws  int // how many values it has passed that no rule should see
	spent  uint64

	defaults  int  // how many values the CRD's defaults have added
	inDefault bool // the values are the CRD's, and so passed the rules when that was created

	// converted is set if the evaluation runs no rules, and only converts values. It holds those that are done.
	converted map[document.Node]ref.Val
}

// check walks an object along the model, and then runs the rules.
func (m *model) check(w *schema.Walker, object document.Node) []schema.Fault {
	e := evaluation{faults: w.Walk(object, m.Type)}
	if !m.ruled {
		return e.faults
	}
	e.faulty = map[document.Node]bool{}
	for _, f := range e.faults {
		if stopsRules(f) {
			return e.faults
		}
		e.faulty[f.Node] = e.faulty[f.Node] || !f.Class.IsWarning()
	}
	e.visit(visit{Value: schema.Value{Node: object, Type: m.Type}, model: m})
	if e.defaults > mostDefaults {
		return append(e.faults, schema.Fault{
			Class: schema.BadValue, Node: object, At: pointAt(object, document.Node{}),
			Message: fmt.Sprintf("the CRD's defaults add more than the limit of %d values to this object",
				mostDefaults),
			Hint: "the server could not store it: make the defaults, or the object's lists, shorter",
		})
	}
	return e.faults
}

// stopsRules reports whether an object's outline is wrong. The server too runs no rule on it then.
func stopsRules(f schema.Fault) bool {
	return f.Class == schema.WrongType || f.Class == schema.UnknownField || f.Class == schema.Missing
}

// visit is a value on the evaluation's way.
type visit struct {
	schema.Value
	model     *model
	wanted    bool // a rule above needs it
	isDefault bool // it is the model's default
}

// visit runs the rules in and below a value, but none that would see a mistake already
// reported, or what we cannot read. It returns the value in CEL's form, if that is wanted.
func (e *evaluation) visit(v visit) (self ref.Val) {
	m := v.model
	switch {
	case !v.wanted && (!m.ruled || v.isDefault):
		return nil
	case e.defaults > mostDefaults:
		e.flaws++
		return nil
	case e.converted[v.Node] != nil:
		return e.converted[v.Node]
	case v.isDefault:
		return e.fill(m.defaultForRules())
	case e.inDefault:
		e.defaults++
	}
	v.wanted = v.wanted || len(m.rules) > 0
	before := e.flaws
	switch v.Kind() {
	case document.Mapping:
		self = e.visitMapping(v)
	case document.Sequence:
		self = e.visitList(v)
	default:
		self = m.scalarValue(v.Node)
	}
	if e.faulty[v.Node] || v.Len() > mostItems || types.IsError(self) {
		e.flaws++
	}
	if e.flaws == before && !e.inDefault && e.converted == nil && !v.IsNull() {
		for _, r := range m.rules {
			e.run(r, v.Value, self)
		}
	}
	return self
}

func (e *evaluation) visitMapping(v visit) ref.Val {
	values := map[string]any{}
	for each := range v.model.entries(v.Node) {
		if e.defaults > mostDefaults {
			e.flaws++
			break
		}
		child := v.Child(each.node.Key(), each.node, each.model.Type)
		value := e.visit(visit{child, each.model, v.wanted, each.isDefault})
		switch {
		case !v.wanted:
		case v.model.Shape != schema.Struct:
			values[each.name] = value
		case !each.node.IsNull(): // has() is false for a null field
			values[escape(each.name)] = value
			if slices.Contains(reserved, each.name) {
				values[each.name] = value
			}
		}
	}
	return types.NewStringInterfaceMap(types.DefaultTypeAdapter, values)
}

func (e *evaluation) visitList(v visit) ref.Val {
	elem := cmp.Or(v.model.elem, untyped)
	var values []ref.Val
	for n := range v.Items() {
		item := visit{v.Child(v.Above, n, elem.Type), elem, v.wanted, false}
		if n.IsNull() && !elem.k.def.IsNull() && !isSet(elem.k.nullable) {
			item.Node = elem.k.def
			item.isDefault = true
		}
		values = append(values, e.visit(item))
	}
	list := types.NewRefValList(types.DefaultTypeAdapter, values)
	if k := &v.model.k; k.isUnordered() {
		return unordered{list, k.listType.Is("set")}
	}
	return list
}

func (e *evaluation) eval(program cel.Program, given variables) (ref.Val, error) {
	if program == nil {
		return nil, errors.ErrUnsupported
	}
	result, details, err := program.Eval(map[string]any{"self": given.self, "oldSelf": given.oldSelf})
	if cost := details.ActualCost(); cost != nil {
		e.spent += *cost
	}
	if _, overspent := errors.AsType[interpreter.EvalCancelledError](err); overspent {
		e.spent += objectBudget
	} else if result == nil { // cel-go recovered from a panic, as it may on meeting one of our own errors
		err = errors.ErrUnsupported
	}
	return result, err
}

func (e *evaluation) run(r *rule, v schema.Value, self ref.Val) {
	if e.spent > objectBudget {
		return
	}
	given := variables{self, types.OptionalNone}
	result, err := e.eval(r.onCreate.test(), given)
	if e.spent <= objectBudget && (result == types.True || errors.Is(err, errors.ErrUnsupported)) {
		return
	}
	fault := schema.Fault{Class: schema.Conflict, Node: v.Node, At: r.place(v)}
	if e.spent > objectBudget {
		fault.Class = schema.Unwise // releases count cost differently, so the server's verdict is not certain
		fault.Message = "the CRD's rules cost too much to finish at " + v.Label()
		fault.Hint = "the server is likely to refuse it: make its lists and strings shorter"
	} else {
		fault.Message, fault.Hint = e.describe(r, v, given, err)
	}
	e.faults = append(e.faults, fault)
	e.flaws++
}

// place returns where to point when a value breaks the rule.
func (r *rule) place(v schema.Value) document.Node {
	steps, _ := parsePath(r.entry.Get("fieldPath").Text())
	if field := v.Get(steps...); len(steps) > 0 && field.Kind() != document.Missing {
		return pointAt(field, field.Key())
	}
	return pointAt(v.Node, v.Above)
}

// describe words the failure of a rule, which either was false or gave an error.
func (e *evaluation) describe(r *rule, v schema.Value, given variables, failure error) (message, hint string) {
	stated := shorten(r.entry.Get("message").Text())
	hint = "make this true: " + shorten(r.entry.Get("rule").Text())
	switch {
	case v.Document().MayHoldSecret(): // the rest could quote a value
	case failure != nil:
		hint = fmt.Sprintf("%s (it fails with: %s)", hint, shorten(failure.Error()))
	case hasContent(r.entry.Get("messageExpression")):
		if words, err := e.eval(r.onCreate.explain(), given); err == nil {
			stated = cmp.Or(shorten(native[string](words)), stated)
		}
	}
	message = v.Label() + " breaks a rule of its CRD"
	if stated != "" {
		message += ": " + stated
	}
	return message, hint
}

// parsePath reads a path of fields, such as .spec.limits['example.org/size'].
func parsePath(path string) (steps []string, ok bool) {
	for path != "" {
		var step string
		if rest, isQuoted := strings.CutPrefix(path, "['"); isQuoted {
			step, path, ok = strings.Cut(rest, "']")
		} else {
			path, ok = strings.CutPrefix(path, ".")
			end := strings.IndexAny(path+".", ".[")
			step = path[:end]
			path = path[end:]
		}
		if !ok || step == "" {
			return nil, false
		}
		steps = append(steps, step)
	}
	return steps, true
}
