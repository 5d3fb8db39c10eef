// Package schema owns what an API server accepts: one model of types, filled
// from the built-in tables or from a CRD, and one walk of an object along its type.
package schema

import (
	"math"

	"yamlsplit/internal/document"
	"yamlsplit/internal/schema/lifecycle"
)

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

// Type is what the server asks of an object or of one of its values. It is
// read-only once built, and the zero value of each limit sets none.
type Type struct {
	Name   string // of a built-in type, as spelt in the table, such as "core.v1.Container"
	Shape  Shape
	Elem   *Type            // of a List or Map
	Fields map[string]Field // of a Struct
	// Open is set on a Struct that may have other fields.
	Open bool
	Null NullRule
	// NullFailsApply is set if server-side apply refuses a null that other requests drop.
	NullFailsApply bool

	Required []string // the fields that a Struct must have, unless they have a default
	Choices  []string // the texts that a scalar may have
	Range    *Range   // of a number or a quantity
	Size     *Range   // of a string's characters, a List's items or a mapping's keys
	Format   *Format  // of a string
	Keys     *Format  // of a Map's keys
	Unique   *Unique  // of a List's items

	// Checks see each value that has the right shape. They run when the whole
	// object has been walked, those of inner values first.
	Checks []Check

	choiceSet map[string]bool // the same as Choices, if SetChoices found them many

	// The rest is for built-in types.

	// loose is set on a Struct that may be no mapping at all, and in which the server overlooks unknown fields.
	loose bool
	// unchecked is set if the server decodes the value and asks no more of it.
	// If that is only sometimes so, overlooked says when.
	unchecked  bool
	overlooked func(Value) bool
	// defaulted is set if the server fills in the text fallback for a value that is absent.
	defaulted bool
	fallback  string
	// limitedIn is set to the server's release if later ones have other limits.
	limitedIn lifecycle.Release
}

// SetChoices sets Choices, and indexes a long list.
func (t *Type) SetChoices(choices []string) {
	const few = 16
	t.Choices = choices
	if len(choices) > few {
		t.choiceSet = make(map[string]bool, len(choices))
		for _, choice := range choices {
			t.choiceSet[choice] = true
		}
	}
}

// Check tests a value against a rule that the other fields of a Type cannot state.
type Check func(Value)

// Field is a field of a Struct.
type Field struct {
	*Type
	// DropsZero is set if the server leaves the zero value out of what it stores.
	DropsZero bool
	// Default is the value that a CRD gives the field when it is absent.
	Default document.Node
	// zeroIsAbsent is set on a built-in field for which "", 0, false, [] and an empty map count as not set.
	zeroIsAbsent bool
	// addedIn is set on a built-in field that only a later release has.
	addedIn lifecycle.Release
	// dropped is set on a built-in field that the server deletes, because its feature gate is off.
	dropped bool
}

func (f Field) isIgnored() bool { return f.dropped || f.addedIn != 0 }

// NullRule is what the server makes of a null.
type NullRule uint8

// The rules for null.
const (
	// NullIsZero is Go's rule: a null field is absent, and a null in a list or map is the zero value.
	NullIsZero NullRule = iota
	// NullIsDropped is a CRD's rule: a null field or map value is absent, and a null in a list is refused.
	NullIsDropped
	// NullIsKept is the rule of a CRD's nullable value, which is present and passes every limit.
	NullIsKept
)

// Range bounds a number. An open end is infinite.
type Range struct {
	Min, Max                   float64
	ExclusiveMin, ExclusiveMax bool
}

// Unbounded returns a range that holds every number.
func Unbounded() *Range { return &Range{Min: math.Inf(-1), Max: math.Inf(1)} }

// Format is a rule for text.
type Format struct {
	Noun    string // completes "is not a valid ..."
	Hint    string
	Fits    func(string) bool
	Longest int   // in bytes, if there is a limit
	Class   Class // of its faults
}

// Unique says that no two items of a List may be the same.
type Unique struct {
	// Keys are the fields by which items are told apart. With none, they are compared whole.
	Keys []string
	// OnlyApply is set if only server-side apply refuses a repeat.
	OnlyApply bool
}
