package schema

import (
	_ "embed"
	"slices"
	"strconv"
	"strings"
	"sync"

	"yamlsplit/internal/schema/lifecycle"
)

// typeTable has one definition a line, a name and then its value:
//
//	apps:Deployment      namespaced                  a kind's scope, or "cluster"
//	apps/v1/Deployment   apps.v1.Deployment          a kind's struct
//	apps.v1.Deployment   FIELD=TYPE FIELD=TYPE;WORD  a struct, with the words of rules.txt for its markers
//
// A TYPE is a name from shapes, a struct, []TYPE, {}TYPE for a map, or ?STRUCT
// for a struct that may also be something else. It ends in "*" for a pointer,
// and in "!" if the server drops the zero value. A field that not every release
// has ends in ";added:MINOR" or ";removed:MINOR".
//
//go:embed types.txt
var typeTable string

// ResourceAmount names the type of a quantity in a ResourceList, which the server rounds up to thousandths.
const ResourceAmount = "amount"

var shapes = map[string]Shape{
	"any": Any, "string": String, "bool": Bool, "int32": Int32, "int64": Int64, "float64": Float, "bytes": Bytes,
	"quantity": Quantity, ResourceAmount: Quantity, "intstr": IntOrString, "time": Time, microTime: Time,
}

// definitions indexes the table on first use, so that a run that needs no types pays nothing.
var definitions = sync.OnceValue(func() map[string]string {
	index := make(map[string]string, 2000)
	for line := range strings.Lines(typeTable) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), " ")
		index[name] = value
	}
	return index
})

// table holds the built-in types as one release has them. Each is built on first use.
type table struct {
	release lifecycle.Release
	rules   func() ruleIndex

	mutex sync.Mutex
	types map[string]*Type
}

var tables = newTables(sections)

func newTables(rules func() ruleIndex) (all [lifecycle.Newest + 1]*table) {
	for release := lifecycle.Oldest; release <= lifecycle.Newest; release++ {
		all[release] = &table{release: release, rules: rules}
	}
	return all
}

// customResource is the type of every kind that the table lacks.
const customResource = "custom"

// ObjectMeta returns the type of a custom resource's metadata.
func ObjectMeta() *Type { return tables[lifecycle.Newest].named("meta.v1.ObjectMeta") }

// in returns a built-in type as an older release has it. Any other type is the same in every release.
func (t *Type) in(release lifecycle.Release) *Type {
	if t.Name == "" || release < lifecycle.Oldest || release >= lifecycle.Newest {
		return t
	}
	return tables[release].named(t.Name)
}

func (tb *table) named(name string) *Type {
	tb.mutex.Lock()
	defer tb.mutex.Unlock()
	if tb.types == nil {
		tb.types = map[string]*Type{}
	}
	return tb.build(name)
}

func (tb *table) build(name string) *Type {
	if t, ok := tb.types[name]; ok {
		return t
	}
	t := &Type{Name: name}
	tb.types[name] = t
	shape, isScalar := shapes[name]
	switch {
	case isScalar:
		t.Shape = shape
	case strings.HasPrefix(name, "[]"):
		t.Shape, t.Elem = List, tb.build(name[2:])
	case strings.HasPrefix(name, "{}"):
		t.Shape, t.Elem = Map, tb.build(name[2:])
	case name == customResource:
		t.Open = true
		tb.buildStruct(t, "metadata=meta.v1.ObjectMeta")
	default:
		name, t.loose = strings.CutPrefix(name, "?")
		tb.buildStruct(t, definitions()[name])
	}
	return t
}

func (tb *table) buildStruct(t *Type, definition string) {
	t.Shape = Struct
	t.Fields = make(map[string]Field, strings.Count(definition, " ")+1)
	var inner []string // the structs that are there even when they are not written
	for field := range strings.FieldsSeq(definition) {
		field, added := cutRelease(field, ";added:")
		field, removed := cutRelease(field, ";removed:")
		if removed != 0 && removed <= tb.release {
			continue
		}
		field, words, _ := strings.Cut(field, ";")
		name, typeName, _ := strings.Cut(field, "=")
		typeName, dropsZero := strings.CutSuffix(typeName, "!")
		typeName, isPointer := strings.CutSuffix(typeName, "*")
		f := Field{Type: tb.build(typeName), DropsZero: dropsZero, zeroIsAbsent: !isPointer}
		if added > tb.release {
			f.addedIn = added
		}
		t.Fields[name] = f
		if words != "" {
			t.constrain(name, strings.Split(words, ";"))
		}
		if f.Shape == Struct && !isPointer {
			inner = append(inner, name)
		}
	}
	tb.addRules(t)
	for _, name := range inner {
		if f := t.Fields[name]; len(f.Required) > 0 && !f.unchecked && !slices.Contains(t.Required, name) {
			t.Required = append(t.Required, name)
		}
	}
	t.Required = slices.DeleteFunc(t.Required, func(name string) bool { return t.Fields[name].isIgnored() })
}

// cutRelease takes a last word such as ";added:30" off a field. The release is 0 if there is none.
func cutRelease(field, word string) (rest string, release lifecycle.Release) {
	rest, digits, _ := strings.Cut(field, word)
	minor, _ := strconv.Atoi(digits) // the table is ours
	return rest, lifecycle.Release(minor)
}
