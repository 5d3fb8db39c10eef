package schema

import (
	"math"
	"strconv"
	"time"

	"yamlsplit/internal/document"
)

// Survey is what a walk found.
type Survey struct {
	Collections []Value      // the lists and mappings that have their right type, and content
	Misfits     []Value      // the values that the server cannot decode
	Unknown     []UnknownKey // the keys that their structs do not have
}

// Value is a value with the type that the server expects of it.
type Value struct {
	document.Node
	*Type
	Above document.Node // the nearest key above it
}

// UnknownKey is a key that its struct does not have.
type UnknownKey struct {
	document.Node
	In *Type
}

// Reset empties the survey, and keeps its memory.
func (s *Survey) Reset() { *s = Survey{s.Collections[:0], s.Misfits[:0], s.Unknown[:0]} }

// Walk holds an object to its type.
func (s *Survey) Walk(root document.Node, t *Type) { s.walk(root, t, root) }

func (s *Survey) walk(n document.Node, t *Type, key document.Node) {
	v := Value{n, t, key}
	if !fits(v) {
		s.Misfits = append(s.Misfits, v)
	} else if n.Len() > 0 {
		s.Collections = append(s.Collections, v)
	}
	switch t.Shape {
	case Struct:
		for k, v := range n.Pairs() {
			if field, known := t.Fields[string(k.Bytes())]; known {
				s.walk(v, field.Type, k)
			} else if !t.Open {
				s.Unknown = append(s.Unknown, UnknownKey{k, t})
			}
		}
	case Map:
		for k, v := range n.Pairs() {
			s.walk(v, t.Elem, k)
		}
	case List:
		for item := range n.Items() {
			s.walk(item, t.Elem, key)
		}
	default:
	}
}

// fits reports whether the server can decode the value. It takes null for any type.
func fits(v Value) bool {
	kind := v.Kind()
	if kind == document.Null {
		return true
	}
	switch v.Shape {
	case String:
		return kind == document.String
	case Bool:
		return kind == document.Bool
	case Int32:
		return IsInteger(v.Node, math.MaxInt32)
	case Int64:
		return IsInteger(v.Node, math.MaxInt64)
	case Float:
		return kind == document.Number
	case IntOrString:
		return kind == document.String || IsInteger(v.Node, math.MaxInt32)
	case Bytes:
		_, ok := DecodeBytes(v.Node)
		return ok
	case Quantity:
		_, ok := ParseQuantity(v.Node)
		return ok
	case Time:
		_, err := time.Parse(time.RFC3339, v.Text())
		return err == nil
	case List:
		return kind == document.Sequence
	case Map, Struct:
		return kind == document.Mapping || v.Open
	default:
		return true
	}
}

// IsInteger takes 80.0 too, which kubectl sends as 80.
func IsInteger(n document.Node, most float64) bool {
	f, err := strconv.ParseFloat(n.Text(), 64)
	return n.Kind() == document.Number && err == nil && f == math.Trunc(f) && f <= most && f >= -most-1
}
