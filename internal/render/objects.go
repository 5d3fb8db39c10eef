package render

import (
	"bytes"
	"sort"

	"yamlsplit/internal/document"
	"yamlsplit/internal/emit"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/problem"
)

// Object is an object that a builder has made.
type Object struct {
	Kind string
	Text []byte // compact JSON
}

// item is an Object in an Output.
type item struct {
	Object
	line   int          // of its "---"
	parsed *kube.Object // when first needed
}

// Field is a place in an Output of objects.
type Field struct {
	Index int           // of the object
	Root  document.Node // the zero Node if the object cannot be read
	Path  Path
	IsKey bool
	// Lacking leads to the mapping that lacks a field, if IsLack is set.
	Lacking Path
	IsLack  bool
}

// AddObjects makes an Output of objects. JSON gets a line for each value, so that a line tells a field.
func (s *Outputs) AddObjects(objects []Object, trace func(Field) Spot) *Output {
	var text bytes.Buffer
	items := make([]*item, len(objects))
	ends := make([]int, len(objects))
	line, size := 1, 0
	for _, each := range objects {
		size += len(each.Text)
	}
	text.Grow(size + size/4)
	for i, each := range objects {
		start := text.Len()
		text.WriteString("---\n")
		text.Write(emit.OnLines(text.AvailableBuffer(), bytes.TrimSpace(each.Text)))
		text.WriteByte('\n')
		items[i] = &item{Object: each, line: line}
		ends[i] = text.Len()
		line += bytes.Count(text.Bytes()[start:], []byte("\n"))
	}
	start := 0
	for i, end := range ends {
		items[i].Text = text.Bytes()[start:end]
		start = end
	}
	var o *Output
	o = s.Add(text.Bytes(), func(at, lacking problem.Place) Spot { return trace(o.fieldAt(at, lacking)) })
	o.items = items
	return o
}

// Root returns the tree of one of the objects that AddObjects was given, or the zero Node if it cannot be read.
func (o *Output) Root(index int) document.Node {
	if parsed := o.parse(o.items[index]); parsed != nil {
		return parsed.Root
	}
	return document.Node{}
}

func (o *Output) parse(each *item) *kube.Object {
	if each.parsed == nil {
		reading := Reading{Typing: document.Kubernetes, LinesAbove: each.line - 1}
		if read := Parse(o.Name, each.Text, reading).Objects; len(read) > 0 {
			each.parsed = read[0]
		}
	}
	return each.parsed
}

func (o *Output) fieldAt(at, lacking problem.Place) Field {
	index := max(0, sort.Search(len(o.items), func(i int) bool { return o.items[i].line > at.Line })-1)
	return fieldIn(Field{Index: index, Root: o.Root(index)}, at, lacking)
}

// FieldAt returns the field at a place among some objects of one text. There must be at least one.
func FieldAt(objects []*kube.Object, at, lacking problem.Place) Field {
	isLater := func(i int) bool { return objects[i].Root.Place().Line > at.Line }
	index := max(0, sort.Search(len(objects), isLater)-1)
	return fieldIn(Field{Index: index, Root: objects[index].Root}, at, lacking)
}

func fieldIn(f Field, at, lacking problem.Place) Field {
	f.IsLack = lacking.Line > 0
	if f.Root.Kind() == document.Missing {
		return f
	}
	origin := f.Root.Document().Origin
	f.Path, f.IsKey = pathTo(f.Root, origin.Offset(at))
	if f.IsLack {
		f.Lacking, _ = pathTo(f.Root, origin.Offset(lacking))
	}
	return f
}
