// Package schema owns what an API server accepts: one model of types, and one walk of an object along its type.
package schema

import (
	_ "embed"
	"strings"
	"sync"
)

// typeTable has one definition a line, a name and then its value:
//
//	apps:Deployment      namespaced              a kind's scope, or "cluster"
//	apps/v1/Deployment   apps.v1.Deployment      a kind's struct
//	apps.v1.Deployment   FIELD=TYPE FIELD=TYPE!  a struct; "!" if the server drops the zero value
//
// A TYPE is a name from shapes, a struct, []TYPE, {}TYPE for a map, or ?STRUCT
// for a struct that may also be something else.
//
//go:embed types.txt
var typeTable string

// Shape is the sort of value that a Type takes.
type Shape uint8

// The shapes.
const (
	Any Shape = iota
	String
	Bool
	Int32
	Int64
	Float
	Bytes // base64 text
	Quantity
	IntOrString
	Time
	List
	Map
	Struct
)

// ResourceAmount is a quantity in a ResourceList, which the server rounds up to thousandths.
const ResourceAmount = "amount"

var shapes = map[string]Shape{
	"any": Any, "string": String, "bool": Bool, "int32": Int32, "int64": Int64, "float64": Float,
	"bytes": Bytes, "quantity": Quantity, ResourceAmount: Quantity, "intstr": IntOrString, "time": Time,
}

// Type is the type of a built-in object or of one of its fields.
type Type struct {
	Name   string // as spelt in the table, such as "core.v1.Container"
	Shape  Shape
	Elem   *Type            // of a List or Map
	Fields map[string]Field // of a Struct
	// Open is set on a Struct that may have other fields, or be no mapping at all.
	Open bool
}

// Field is a field of a Struct.
type Field struct {
	*Type
	// DropsZero is set if the server does not tell the zero value from none.
	DropsZero bool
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

var built = struct {
	sync.Mutex
	types map[string]*Type
}{types: map[string]*Type{}}

// customResource is the type of every kind that the table lacks.
const customResource = "custom"

// Scope reports whether the table has the kind and, if so, whether it is cluster-scoped.
func Scope(group, kind string) (clusterScoped, builtIn bool) {
	scope, ok := definitions()[group+":"+kind]
	return scope == "cluster", ok
}

// Of returns the type of a kind. For one that is not built in, only the metadata is known.
func Of(apiVersion, kind string) *Type {
	name, ok := definitions()[apiVersion+"/"+kind]
	if !ok {
		name = customResource
	}
	built.Lock()
	defer built.Unlock()
	return buildType(name)
}

func buildType(name string) *Type {
	if t, ok := built.types[name]; ok {
		return t
	}
	t := &Type{Name: name}
	built.types[name] = t
	shape, isScalar := shapes[name]
	switch {
	case isScalar:
		t.Shape = shape
	case strings.HasPrefix(name, "[]"):
		t.Shape, t.Elem = List, buildType(name[2:])
	case strings.HasPrefix(name, "{}"):
		t.Shape, t.Elem = Map, buildType(name[2:])
	case name == customResource:
		t.Shape, t.Open, t.Fields = Struct, true, buildFields("metadata=meta.v1.ObjectMeta")
	default:
		name, t.Open = strings.CutPrefix(name, "?")
		t.Shape, t.Fields = Struct, buildFields(definitions()[name])
	}
	return t
}

func buildFields(definition string) map[string]Field {
	fields := make(map[string]Field, strings.Count(definition, "="))
	for field := range strings.FieldsSeq(definition) {
		name, typeName, _ := strings.Cut(field, "=")
		typeName, dropsZero := strings.CutSuffix(typeName, "!")
		fields[name] = Field{buildType(typeName), dropsZero}
	}
	return fields
}
