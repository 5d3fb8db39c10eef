package schema

import (
	"iter"
	"strconv"

	"k8s.io/apimachinery/pkg/api/resource"

	"yamlsplit/internal/document"
	"yamlsplit/internal/schema/lifecycle"
)

// Value is a value in a walk, with the type that the server expects of it.
type Value struct {
	document.Node
	*Type
	Above document.Node // the nearest key above it, which the object itself lacks
	w     *Walker
}

// Child returns a value within v.
func (v Value) Child(above, n document.Node, t *Type) Value { return Value{n, t, above, v.w} }

// Try returns the faults that the value would have as another type, and reports none.
func (v Value) Try(t *Type) []Fault {
	outer := v.w.root.w
	if outer.tried > mostTried {
		return nil
	}
	w := Walker{Release: v.w.Release, root: v.w.root, memo: v.w.memo}
	return w.run(Value{v.Node, t, v.Above, &w})
}

// FitsAlone reports whether the value has no error, by a walk of its own. The result may be kept for other walks.
func (v Value) FitsAlone() bool {
	w := Walker{Release: v.w.Release, memo: v.w.memo}
	w.Walk(v.Node, v.Type)
	return w.errors == 0
}

// HasShape reports whether the value is of the sort that a type takes, whatever is in it.
func (v Value) HasShape(t *Type) bool {
	v.Type = t
	return v.IsNull() || v.fits()
}

// Fits reports whether Try would find no fault, and takes less time.
func (v Value) Fits(t *Type) bool { return v.HasShape(t) && len(v.Try(t)) == 0 }

// Sound reports whether no error has been found in or below the value whose checks are running.
func (v Value) Sound() bool {
	p := v.w.running
	return !p.flawed && v.w.errors == v.w.pending[p.first].errorsBefore
}

// The methods below are how the checks of built-in types read an object. They read it as the
// server does, with zero values absent and defaults filled in, and they note what is in doubt.

// unknownType stands in for the type of a field that this version of a struct lacks.
var unknownType = &Type{}

// field follows a path of fields, or keys of maps. What is absent has no Node.
func (v Value) field(path ...string) Value {
	for _, name := range path {
		f := &Field{Type: v.Elem}
		if v.Shape != Map {
			f = fieldOf(v.w.memo, v.Type, name)
		}
		if f.Type == nil {
			return v.Child(v.Above, document.Node{}, unknownType)
		}
		n := v.Get(name)
		if n.IsNull() || f.isZero(n) {
			v.w.doubt = v.w.doubt || v.w.errors > 0 && v.w.astray[name]
			v = v.Child(v.Above, document.Node{}, f.Type)
		} else {
			v = v.Child(n.Key(), n, f.Type).noted()
		}
	}
	return v
}

// noted puts the check in doubt if the value is at fault. The value, which may be huge, then reads as absent.
func (v Value) noted() Value {
	if v.w.errors > 0 && v.w.faulty[v.Node] {
		v.w.doubt = true
		v.Node = document.Node{}
	}
	return v
}

// items yields a list's items. Doubt about one is kept from the next, and holds again after the last.
func (v Value) items() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		before, after := v.w.doubt, v.w.doubt
		for item := range v.Items() {
			v.w.doubt = before
			more := yield(v.Child(v.Above, item, v.Elem).noted())
			after = after || v.w.doubt
			if !more {
				break
			}
		}
		v.w.doubt = after
	}
}

// entries yields a map's keys and values, and treats doubt as items does.
func (v Value) entries() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		before, after := v.w.doubt, v.w.doubt
		for key, value := range v.Pairs() {
			v.w.doubt = before || v.w.faulty[key]
			more := yield(key.Text(), v.Child(key, value, v.Elem).noted())
			after = after || v.w.doubt
			if !more {
				break
			}
		}
		v.w.doubt = after
	}
}

// keyIndex holds a map's values, so that comparing two long maps takes linear time.
type keyIndex map[string]Value

func (v Value) byKey() keyIndex {
	if v.Len() == 0 {
		return nil
	}
	index := make(keyIndex, v.Len())
	for key, value := range v.Pairs() {
		v.w.doubt = v.w.doubt || v.w.faulty[key]
		index[key.Text()] = v.Child(key, value, v.Elem)
	}
	return index
}

func (index keyIndex) get(key string) (v Value, found bool) {
	v, found = index[key]
	if found {
		v = v.noted()
	}
	return v, found
}

// byName indexes a list's items by one of their fields.
func (v Value) byName(path ...string) map[string]Value {
	index := make(map[string]Value, v.Len())
	for item := range v.items() {
		index[item.field(path...).text()] = item
	}
	return index
}

// key returns the key of a field or of a map's entry, as a value that can be reported.
func (v Value) key() Value { return v.Child(v.Above, v.Above, unknownType) }

// isSet reports whether the value is written.
func (v Value) isSet() bool { return !v.IsNull() }

func (v Value) has(path ...string) bool {
	if v.w.errors == 0 && v.Get(path...).IsNull() { // the usual case needs no types
		return false
	}
	return v.field(path...).isSet()
}

func (v Value) text() string {
	if v.IsNull() {
		return v.fallback
	}
	return v.Text()
}

func (v Value) is(text string) bool {
	if v.IsNull() {
		return v.fallback == text
	}
	return v.Is(text)
}

// number returns the value or its default, if that is a number.
func (v Value) number() (f float64, ok bool) {
	if v.Shape == Quantity {
		q, ok := ParseQuantity(v.Node)
		return q.AsApproximateFloat64(), ok
	}
	if v.isSet() && v.Kind() != document.Number {
		return 0, false
	}
	f, err := strconv.ParseFloat(v.text(), 64)
	return f, err == nil
}

// amount returns an entry of a ResourceList as the server stores it. What is no quantity counts as zero.
func (v Value) amount() *resource.Quantity {
	q, _ := ParseQuantity(v.Node)
	q.RoundUp(resource.Milli)
	return &q
}

// object returns the object that the value is part of.
func (v Value) object() Value { return v.w.root }

// before reports whether the server is older than a release.
func (v Value) before(release lifecycle.Release) bool { return v.w.release() < release }
