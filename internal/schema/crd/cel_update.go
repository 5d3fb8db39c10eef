package crd

import (
	"bytes"
	"errors"
	"slices"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"

	"yamlsplit/internal/document"
	"yamlsplit/internal/emit"
	"yamlsplit/internal/schema"
)

// transition is one run of the rules that use oldSelf, which Kubernetes calls transition rules.
// They run where both versions have a value. Where the old one has none, Check has already run the optional ones.
type transition struct {
	evaluation
	isExport  bool
	hasSecret bool
	hint      string
}

func (m *model) checkUpdate(old, object document.Node) []schema.Fault {
	// A conversion webhook may make anything of another version.
	if !m.hasTransitionRules() || !old.Get("apiVersion").Is(object.Get("apiVersion").Text()) {
		return nil
	}
	t := transition{
		isExport:  schema.IsExport(old),
		hasSecret: old.Document().MayHoldSecret() || object.Document().MayHoldSecret(),
		hint:      schema.UpdateHint(object.Get("kind").Text()),
	}
	oldFaults := m.check(new(schema.Walker), old)
	newFaults := m.check(new(schema.Walker), object)
	if slices.ContainsFunc(newFaults, stopsRules) || !t.isExport && schema.IsRepair(oldFaults, newFaults) {
		return nil
	}
	t.converted = map[document.Node]ref.Val{}
	root := entry{node: object, model: m}
	t.compare(entry{node: old, model: m}, root, schema.Value{Node: object, Type: m.Type})
	return t.faults
}

func (m *model) hasTransitionRules() bool {
	if m == nil || !m.ruled {
		return false
	}
	for _, field := range m.fields {
		if field.hasTransitionRules() {
			return true
		}
	}
	return m.elem.hasTransitionRules() || slices.ContainsFunc(m.rules, mentionsOldSelf)
}

func mentionsOldSelf(r *rule) bool { return r.mentions("oldSelf") }

func (r *rule) mentions(word string) bool {
	return bytes.Contains(r.entry.Get("rule").Bytes(), []byte(word))
}

// compare runs the rules in and below a value, but none above a fault or a doubt.
// shown is the new value or, for a default, the nearest written one around it.
func (t *transition) compare(old, now entry, shown schema.Value) {
	if old.node.IsNull() || now.node.IsNull() || old.isDefault && now.isDefault {
		return
	}
	before := t.flaws
	if now.node.Kind() == document.Mapping {
		t.compareFields(old, now, shown)
	} else if now.model.k.listType.Is("map") && now.model.elem != nil {
		t.compareItems(old, now, shown)
	}
	if t.flaws > before || !slices.ContainsFunc(now.model.rules, mentionsOldSelf) {
		return
	}
	given := variables{self: t.convert(now), oldSelf: t.convert(old)}
	for _, r := range now.model.rules {
		// The server lets a rule see the live status, which we do not have.
		status := now.model.fields["status"]
		needsStatus := status != nil && status.dropped && r.mentions("status")
		if t.flaws == before && mentionsOldSelf(r) && !needsStatus {
			t.run(r, given, shown)
		}
	}
}

func (t *transition) compareFields(old, now entry, shown schema.Value) {
	unmatched := map[string]entry{}
	for field := range old.model.entries(old.node) {
		unmatched[field.name] = field
	}
	for field := range now.model.entries(now.node) {
		oldField, isInBoth := unmatched[field.name]
		delete(unmatched, field.name)
		isResourceMetadata := field.name == "metadata" && !now.node.Get("apiVersion").IsNull()
		if !isInBoth || isResourceMetadata && !field.model.ruled {
			continue
		}
		oldField.isDefault = oldField.isDefault || old.isDefault
		field.isDefault = field.isDefault || now.isDefault
		if field.isDefault {
			t.compare(oldField, field, shown)
		} else {
			t.compare(oldField, field, shown.Child(field.node.Key(), field.node, field.model.Type))
		}
	}
	if t.isExport && len(unmatched) > 0 { // a controller may have written them, and then apply keeps them
		t.flaws++
	}
}

func (t *transition) compareItems(old, now entry, shown schema.Value) {
	list := now.model
	oldItems := map[string]document.Node{}
	for item := range old.node.Items() {
		oldItems[list.keyOf(item)] = item
	}
	for item := range now.node.Items() {
		key := list.keyOf(item)
		oldItem := entry{node: oldItems[key], model: list.elem, isDefault: old.isDefault}
		delete(oldItems, key)
		newItem := entry{node: item, model: list.elem, isDefault: now.isDefault}
		if now.isDefault {
			t.compare(oldItem, newItem, shown)
		} else {
			t.compare(oldItem, newItem, shown.Child(shown.Above, item, list.elem.Type))
		}
	}
	if t.isExport && len(oldItems) > 0 {
		t.flaws++
	}
}

// keyOf returns what tells an item of a list of type map from the others.
func (m *model) keyOf(item document.Node) string {
	var key []byte
	for name := range m.k.listKeys.Items() {
		value := item.Get(name.Text())
		if field := m.elem.fields[name.Text()]; value.IsNull() && field != nil {
			value = field.k.def
		}
		if !value.IsNull() {
			key = emit.JSON(key, value)
		}
		key = append(key, ',')
	}
	return string(key)
}

// convert returns a value in CEL's form, and keeps it for the rules further up.
func (t *transition) convert(e entry) ref.Val {
	value := t.visit(visit{Value: schema.Value{Node: e.node, Type: e.model.Type}, model: e.model, wanted: true})
	t.converted[e.node] = value
	return value
}

func (t *transition) run(r *rule, given variables, shown schema.Value) {
	if t.spent > objectBudget {
		return
	}
	unchanged := variables{self: given.oldSelf, oldSelf: given.oldSelf}
	if r.isOptional {
		given.oldSelf = types.OptionalOf(given.oldSelf)
		unchanged.oldSelf = given.oldSelf
	}
	result, err := t.eval(r.onUpdate.test(), given)
	if result == types.True || errors.Is(err, errors.ErrUnsupported) || t.spent > objectBudget {
		return
	}
	if err != nil {
		// A rule that cannot even run on the old object reads a field that a webhook or a controller fills in.
		if _, err := t.eval(r.onUpdate.test(), unchanged); err != nil {
			return
		}
	}
	t.flaws++
	t.faults = append(t.faults, schema.Fault{
		Class: schema.Immutable, Node: shown.Node, At: r.place(shown), Hint: t.hint,
		Message: "the change to " + shown.Label() + " breaks a rule of its CRD: " + t.reason(r, given),
	})
}

// reason returns the CRD's words for a broken rule, or else the rule.
func (t *transition) reason(r *rule, given variables) string {
	if hasContent(r.entry.Get("messageExpression")) && !t.hasSecret {
		if words, err := t.eval(r.onUpdate.explain(), given); err == nil && native[string](words) != "" {
			return shorten(native[string](words))
		}
	}
	if message := r.entry.Get("message"); hasContent(message) {
		return shorten(message.Text())
	}
	return shorten(r.entry.Get("rule").Text())
}
