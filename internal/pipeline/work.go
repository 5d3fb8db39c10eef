package pipeline

import (
	"errors"
	"sync"

	"yamlsplit/internal/document"
	"yamlsplit/internal/edit"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/problem"
)

// worker is the part of a run that happens on any goroutine.
type worker[T any] struct {
	*Options
	stage            *Stage[T]
	parsers, batches sync.Pool
	ended            bool // the input has, and only the objects that waited are left
}

// result is what became of one object, or of a document that could not be read.
type result[T any] struct {
	Item[T]
	err      error
	selected bool
	digest   uint64
	notes    []*problem.Problem
	defines  *kube.Definition
	edits    *edit.Report
	// waiting is a custom resource that cannot be finished until every CRD has been seen.
	waiting *kube.Object
}

type batch[T any] struct {
	results []result[T]
	text    []byte
	objects []kube.Object // scratch
	// rest is left to the consumer when aliases have blown the batch's text up,
	// so that memory stays bounded.
	rest []document.Input
}

const fullBatch = 8 << 20

func (w *worker[T]) newBatch() *batch[T] {
	if b, ok := w.batches.Get().(*batch[T]); ok {
		return b
	}
	return &batch[T]{text: make([]byte, 0, batchBytes+batchBytes/4)}
}

func (w *worker[T]) recycle(b *batch[T]) {
	if cap(b.text) <= fullBatch {
		clear(b.results)
		clear(b.objects[:cap(b.objects)])
		*b = batch[T]{results: b.results[:0], text: b.text[:0], objects: b.objects[:0]}
		w.batches.Put(b)
	}
}

func (w *worker[T]) parseBatch(inputs []document.Input) *batch[T] {
	parser, ok := w.parsers.Get().(*document.Parser)
	if !ok {
		parser = new(document.Parser)
	}
	defer w.parsers.Put(parser)
	defer parser.Release()

	b := w.newBatch()
	for i, in := range inputs {
		if len(b.text) > fullBatch {
			b.rest = inputs[i:]
			break
		}
		var fault *problem.Problem
		if b.objects, fault = w.parse(parser, in, b.objects[:0]); fault != nil {
			b.results = append(b.results, result[T]{err: fault})
		}
		for k := range b.objects {
			w.add(b, &b.objects[k])
		}
	}
	return b
}

// parse appends the objects of one piece.
func (w *worker[T]) parse(parser *document.Parser, in document.Input, objects []kube.Object) ([]kube.Object, *problem.Problem) {
	parser.Options = w.Document
	doc, fault := parser.Parse(in)
	if doc == nil || doc.Root.IsNull() && !w.KeepEmpty {
		return objects, fault
	}
	first := len(objects)
	objects = kube.AppendObjects(objects, doc, !w.KeepLists)
	for _, remark := range doc.Remarks {
		if remark.Kind == document.Conflict && (w.stage.Broken == nil || len(objects) == first) {
			fault = doc.Problem(remark.Offset, remark.Message, remark.Hint)
			fault.Rule = problem.DuplicateKey
			return objects[:first], fault
		}
	}
	return objects, nil
}

func (w *worker[T]) add(b *batch[T], o *kube.Object) {
	b.results = append(b.results, result[T]{})
	r := &b.results[len(b.results)-1]
	r.ID = o.ID
	if w.stage.Define != nil && o.IsCRD() {
		w.stage.Define(o)
	}
	if w.stage.NeedsYAML && (w.Editor != nil || w.Namespace != "") {
		o.KeepText()
	}
	needsCRDs := w.stage.WaitsForCRDs || w.Namespace != ""
	if needsCRDs && o.IsCRD() {
		r.defines = kube.Define(o)
	}
	if needsCRDs && o.IsCustom() && (w.stage.WaitsForCRDs || o.Namespace == "") {
		r.keepWaiting(o)
		return
	}
	b.text = w.settle(b.text, o, r)
}

// settle finishes an object if, once it has its namespace, it is selected.
func (w *worker[T]) settle(dst []byte, o *kube.Object, r *result[T]) []byte {
	w.settleNamespace(o)
	if w.Selector.Selects(o) {
		return w.finish(dst, o, r)
	}
	r.edits = w.Editor.Observe(o)
	return dst
}

func (r *result[T]) keepWaiting(o *kube.Object) {
	r.waiting = new(*o)
	r.waiting.Root = o.Root.Clone()
}

// settleNamespace gives the object the default namespace, or takes away one that the server would ignore.
func (w *worker[T]) settleNamespace(o *kube.Object) {
	switch {
	case !o.IsKubernetes() || w.Namespace == "" && !w.stage.ForServer:
	case o.IsClusterScoped(w.ClusterScoped):
		if w.stage.ForServer {
			o.Namespace = ""
		}
	case o.Namespace == "" && w.Namespace != "" && !o.IsList():
		o.SetNamespace(w.Namespace)
	}
}

// finish fills in the result for a selected object, whose text it appends to dst.
func (w *worker[T]) finish(dst []byte, o *kube.Object, r *result[T]) []byte {
	r.edits = w.Editor.Apply(o)
	if r.edits != nil && r.edits.LeftOut {
		return dst
	}
	if w.stage.NeedsJSON {
		if fault := o.Document().NotJSON; fault != nil {
			r.err = fault
			return dst
		}
		for _, remark := range o.Remarks() {
			if remark.Kind == document.DroppedTag {
				o.Note(o.Document().Problem(remark.Offset, remark.Message, remark.Hint))
			}
		}
	}
	key, fault := w.Keyer.Key(o)
	if fault != nil {
		r.err = fault
		return dst
	}
	work := w.stage.Work
	if w.ended && w.stage.Resume != nil {
		work = w.stage.Resume
	}
	out, value, err := work(dst, o)
	if errors.Is(err, ErrWait) {
		r.keepWaiting(o)
		return dst
	}
	r.notes = o.Notes
	if err != nil {
		if !errors.Is(err, ErrSkip) {
			r.err = err
		}
		return dst
	}
	r.selected = true
	r.ID, r.Key, r.Place, r.Text, r.Value = o.ID, key, o.Root.Place(), out[len(dst):], value
	if w.stage.Unique {
		r.digest = o.Root.Digest()
	}
	return out
}
