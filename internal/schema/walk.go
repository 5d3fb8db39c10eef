package schema

import (
	"cmp"
	"fmt"
	"slices"

	"yamlsplit/internal/document"
	"yamlsplit/internal/schema/lifecycle"
)

// Walker holds objects to their types, one after another. Its zero value is ready.
//
// A walk has two steps. The first visits each value, for its shape and its limits.
// The second runs the Checks, which by then can tell which values are at fault,
// and so need not report a mistake a second time.
type Walker struct {
	// Release is the minor version of the server, such as 34. Zero stands for the newest.
	Release int

	root    Value
	faults  []Fault
	errors  int // how many of the faults are no warnings
	tried   int // how many values Try has visited
	pending []pending
	running *pending

	// These hold for the value being visited and all within it.
	unchecked bool // the server only decodes it
	lenient   bool // the server overlooks unknown fields

	// swamped is set once a struct has so many unknown keys that looking its fields up would be slow.
	// No checks run then.
	swamped bool

	faulty map[document.Node]bool
	// astray holds the names of the fields that some mapping lacks, or has under a wrong spelling or indentation.
	astray map[string]bool
	// doubt is set once the running check has read a faulty or stray field. Its faults are then dropped.
	doubt bool

	claims  map[string]bool // the names of a StatefulSet's claim templates, once they are needed
	scratch []byte
	memo    *memo
}

// pending is a value whose checks have yet to run.
type pending struct {
	Value
	flawed       bool // the first step found an error in or below it
	first        int  // the index of the first pending value in or below it
	errorsBefore int  // the walker's count when its checks began
}

// Walk returns the faults of an object. They are valid until the next call, and for as long as its nodes.
// A built-in type stands for the type of that name in the walker's release.
func (w *Walker) Walk(root document.Node, t *Type) []Fault {
	*w = Walker{Release: w.Release, faults: w.faults[:0], pending: w.pending[:0], scratch: w.scratch, memo: w.memo}
	if w.memo == nil {
		w.memo = new(memo)
	}
	w.root = Value{Node: root, Type: t.in(w.release()), w: w}
	w.run(w.root)
	if w.tried > mostTried {
		w.doubt = false
		w.faults = w.faults[:0] // the later ones rest on tries that were not made
		w.root.Report(BadValue,
			fmt.Sprintf("the schema's allOf, anyOf, oneOf and not take more than the limit of %d steps here",
				mostTried),
			"give the schema fewer branches, or the object shorter lists")
	}
	return w.faults
}

// These bound the work on one object, which could otherwise be the product of its size and its schema's.
const (
	mostTried  = 2_000_000
	mostErrors = 20_000
)

// Astray returns the names of the fields that the last walk found missing, misspelt or out of place.
// Later walks leave the set as it is.
func (w *Walker) Astray() map[string]bool { return w.astray }

func (w *Walker) run(v Value) []Fault {
	w.visit(v, nil)
	w.dropExplained()
	if w.swamped {
		return w.faults
	}
	for i := range w.pending {
		w.running = &w.pending[i]
		w.running.errorsBefore = w.errors
		v := w.running.Value
		for _, check := range v.Checks {
			w.doubt = false
			check(v)
		}
		if v.Unique != nil {
			v.checkUnique(v.Unique)
		}
	}
	return w.faults
}

// visit takes a value that is not null, or a null that stands for a zero value. outer is the nearest struct around it.
func (w *Walker) visit(v Value, outer *Type) {
	if w != w.root.w {
		w.root.w.tried++
	}
	if !v.IsNull() && !v.fits() {
		v.reportWrongType()
		return
	}
	unchecked, lenient := w.unchecked, w.lenient
	w.unchecked = unchecked || v.isUnchecked()
	w.lenient = lenient || v.loose
	errors, first := w.errors, len(w.pending)
	switch v.Shape {
	case Struct:
		w.visitStruct(v, outer)
	case Map:
		w.visitMap(v, outer)
	case List:
		w.visitList(v, outer)
	default:
	}
	if !w.unchecked {
		if v.Required != nil {
			v.checkRequired()
		}
		if v.hasLimits() {
			v.checkLimits()
		}
		if v.Checks != nil || v.Unique != nil && v.Len() > 1 {
			w.pending = append(w.pending, pending{Value: v, flawed: w.errors > errors, first: first})
		}
	}
	w.unchecked, w.lenient = unchecked, lenient
}

// needsNoVisit reports whether a value is text in which a visit would surely find nothing. Most values are.
// Under Try, every value is visited, so that it is counted.
func (w *Walker) needsNoVisit(n document.Node, t *Type) bool {
	isFree := t.Shape == String && t.Checks == nil && t.Required == nil && t.Choices == nil && t.Range == nil &&
		t.Size == nil
	return isFree && n.Kind() == document.String && w == w.root.w &&
		(t.Format == nil || w.memo.isValid(t.Format, n.Bytes()))
}

func (v Value) isUnchecked() bool { return v.unchecked || v.overlooked != nil && v.overlooked(v) }

func (w *Walker) visitStruct(v Value, outer *Type) {
	if v.Len() > mostCandidates+len(v.Fields) && !v.Open && !w.lenient {
		w.swamped = true
	}
	for key, value := range v.Pairs() {
		field := fieldOf(w.memo, v.Type, key.Bytes()) // it is valid until the next lookup
		switch known := field.Type != nil; {
		case !known && !v.Open:
			v.reportUnknown(key, outer)
		case field.addedIn != 0:
			v.reportLater(key, field.addedIn)
		case field.dropped && !value.IsNull():
			w.visitDropped(v.Child(key, value, field.Type), v.Type)
		case known && w.needsNoVisit(value, field.Type):
		case known && !value.IsNull() && !field.isZero(value):
			w.visit(v.Child(key, value, field.Type), v.Type)
		case known && value.IsNull() && !slices.Contains(v.Required, key.Text()):
			v.Child(key, value, field.Type).checkNull()
		}
	}
}

func (v Value) checkNull() {
	if v.NullFailsApply {
		v.key().Report(Unwise, v.Label()+" is null, which server-side apply refuses",
			"give it a value, or delete it; Flux and Helm 4 apply on the server side")
	}
}

// visitDropped takes a field that the server decodes and then deletes.
func (w *Walker) visitDropped(v Value, outer *Type) {
	unchecked := w.unchecked
	if isEmpty := v.Kind() >= document.Sequence && v.Len() == 0; !unchecked && !isEmpty {
		v.reportDropped()
	}
	w.unchecked = true
	w.visit(v, outer)
	w.unchecked = unchecked
}

func (w *Walker) release() lifecycle.Release {
	return cmp.Or(lifecycle.Release(w.Release), lifecycle.Newest)
}

func (v Value) checkRequired() {
	for _, name := range v.Required {
		if v.w.errors >= mostErrors {
			return
		}
		if !v.satisfies(name) {
			v.lacks(name)
		}
	}
}

func (v Value) satisfies(required string) bool {
	field, value := fieldOf(v.w.memo, v.Type, required), v.Get(required)
	switch {
	case field.Type == nil:
		return !value.IsNull() || value.Kind() == document.Null && (v.Elem == nil || v.Elem.Null == NullIsKept)
	case !value.IsNull():
		return !field.isZero(value)
	case field.Null == NullIsKept && value.Kind() == document.Null:
		return true
	}
	return field.defaulted || field.Default.Kind() != document.Missing
}

// isZero reports whether a value that is written counts as absent all the same.
func (f *Field) isZero(value document.Node) bool {
	return f.isIgnored() || f.zeroIsAbsent && f.hasZero(value)
}

// hasZero reports whether a value is the zero value of the type.
func (t *Type) hasZero(value document.Node) bool {
	switch value.Kind() {
	case document.String:
		return len(value.Bytes()) == 0 && (t.Shape == String || t.Shape == Bytes || t.Shape == IntOrString)
	case document.Number:
		return value.Is("0") && (t.Shape == Int32 || t.Shape == Int64 || t.Shape == IntOrString)
	case document.Bool:
		return t.Shape == Bool && value.Is("false")
	case document.Sequence:
		return t.Shape == List && value.Len() == 0
	default:
		return t.Shape == Map && value.Len() == 0
	}
}

func (w *Walker) visitMap(v Value, outer *Type) {
	for key, value := range v.Pairs() {
		if v.Keys != nil && !w.unchecked && !w.memo.isValid(v.Keys, key.Bytes()) {
			v.Child(key, key, unknownType).checkFormat(v.Keys)
		}
		switch {
		case w.needsNoVisit(value, v.Elem):
		case !value.IsNull() || v.Elem.Null == NullIsZero && v.Elem.Shape == Struct:
			w.visit(v.Child(key, value, v.Elem), outer)
		default:
			v.Child(key, value, v.Elem).checkNull()
		}
	}
}

func (w *Walker) visitList(v Value, outer *Type) {
	for node := range v.Items() {
		if w.needsNoVisit(node, v.Elem) {
			continue
		}
		item := v.Child(v.Above, node, v.Elem)
		switch {
		case !node.IsNull(), item.Null == NullIsZero:
			w.visit(item, outer)
		case item.Null == NullIsDropped:
			item.reportWrongType()
		}
	}
}

func (w *Walker) add(f Fault) {
	if w.doubt {
		return
	}
	w.faults = append(w.faults, f)
	if f.Class.IsWarning() {
		return
	}
	w.errors++
	if w.faulty == nil {
		w.faulty, w.astray = map[document.Node]bool{}, map[string]bool{}
	}
}

// dropExplained drops the faults for missing fields that are there, but misspelt or out of place.
func (w *Walker) dropExplained() {
	w.faults = slices.DeleteFunc(w.faults, func(f Fault) bool {
		return slices.ContainsFunc(f.Lacks, func(name string) bool { return w.astray[name] })
	})
	for _, f := range w.faults {
		for _, name := range f.Lacks {
			w.astray[name] = true
		}
	}
}
