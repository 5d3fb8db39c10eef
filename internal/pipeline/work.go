package pipeline

import (
	"cmp"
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
	parsing          document.Options
	expansion        kube.Expansion
	largeList        int
	built            map[string]Source // the sources that have a folder, by name
	parsers, batches sync.Pool
}

func newWorker[T any](options *Options, stage *Stage[T]) *worker[T] {
	w := &worker[T]{Options: options, stage: stage, parsing: options.Document, largeList: largeList}
	w.parsing.Lint = stage.Lint
	w.built = map[string]Source{}
	for _, source := range options.Sources {
		if source.Folder != "" {
			w.built[source.Name] = source
		}
	}
	switch {
	case options.KeepLists:
		w.expansion = kube.NoLists
	case stage.ForServer, stage.Lint: // what counts is what kubectl would send
		w.expansion = kube.AllLists
	default:
		w.expansion = kube.BareLists
	}
	return w
}

// result is what became of one object, or of a document that could not be read.
type result[T any] struct {
	Item[T]
	err      error
	selected bool
	digest   uint64
	excess   int // of its document, if it is the first object
	warnings []*problem.Problem
	defines  *kube.Definition
	edits    *edit.Report
	// waiting is an object that the consumer must finish, because it needs its Number or its CRD.
	waiting  *kube.Object
	needsCRD bool
	// isLeft is set if its Value is left to WorkTogether.
	isLeft bool
}

func (w *worker[T]) add(b *batch[T], o *kube.Object) {
	b.results = append(b.results, result[T]{})
	r := &b.results[len(b.results)-1]
	if doc := o.Document(); o.From == doc.From {
		r.excess = excess(doc)
	}
	if w.Prepare != nil && !w.Prepare(o) {
		return
	}
	r.ID = o.ID
	r.IsNullItem = o.Root.IsNull() && !w.KeepEmpty
	// This does not wait for selection: in a large List, the items that it concerns depend on where the runs are cut.
	if notJSON := o.Document().NotJSON; notJSON != nil && o.InList && w.stage.NeedsJSON {
		r.err = notJSON
		return
	}
	if w.stage.Define != nil && o.IsCRD() {
		w.stage.Define(o)
	}
	needsNumber := w.stage.NeedsNumber || w.Keyer.NeedsNumber()
	if w.stage.NeedsYAML && (w.Editor != nil || w.namespaceFor(o) != "" || needsNumber || o.HoldsItems()) {
		o.KeepText()
	}
	needsCRDs := w.stage.WaitsForCRDs || w.Namespace != "" || len(w.built) > 0
	if needsCRDs && o.IsCRD() {
		r.defines = kube.Define(o)
	}
	r.needsCRD = needsCRDs && o.IsCustom() && (w.stage.WaitsForCRDs || o.Namespace == "")
	if r.needsCRD || needsNumber {
		r.keepWaiting(o)
		return
	}
	r.isLeft = b.leavesWork
	b.text = w.finishIfSelected(b.text, o, r)
	if r.isLeft && r.selected {
		b.left = append(b.left, *o)
	}
}

// workOnLeft fills in the values that add has left. The batch's trees must still be valid.
func (w *worker[T]) workOnLeft(b *batch[T]) {
	if len(b.left) == 0 {
		return
	}
	values := w.stage.WorkTogether(b.left)
	for i := range b.results {
		if r := &b.results[i]; r.isLeft && r.selected {
			r.Value = values[0]
			r.isLeft = false
			values = values[1:]
		}
	}
	clear(b.left)
	b.left = b.left[:0]
}

// finishIfSelected finishes an object if, once it has its namespace, it is selected.
func (w *worker[T]) finishIfSelected(dst []byte, o *kube.Object, r *result[T]) []byte {
	w.applyNamespace(o)
	if w.Selector.Select(o) {
		return w.finish(dst, o, r)
	}
	r.edits = w.Editor.Observe(o)
	return dst
}

func (r *result[T]) keepWaiting(o *kube.Object) {
	r.waiting = new(*o)
	if o.InList {
		r.waiting.Root = o.Root.Clone()
	} else {
		r.waiting.Root = o.Root.CloneWithText()
	}
}

// applyNamespace gives the object the default namespace, or takes away one that the server would ignore.
func (w *worker[T]) applyNamespace(o *kube.Object) {
	switch namespace := w.namespaceFor(o); {
	case !o.IsKubernetes() || namespace == "" && !w.stage.ForServer:
	case o.IsClusterScoped(w.ClusterScoped):
		if w.stage.ForServer {
			o.Namespace = ""
		}
	case o.Namespace == "" && namespace != "" && !o.IsList():
		o.SetNamespace(namespace)
	}
}

// namespaceFor leaves an encrypted object as its deployer gets it, since SOPS would not decrypt it once it is edited.
func (w *worker[T]) namespaceFor(o *kube.Object) string {
	if len(w.built) == 0 || o.IsEncrypted() {
		return w.Namespace
	}
	return cmp.Or(w.built[o.Document().File].Namespace, w.Namespace)
}

// finish fills in the result for a selected object, whose text it appends to dst.
func (w *worker[T]) finish(dst []byte, o *kube.Object, r *result[T]) []byte {
	r.edits = w.Editor.Apply(o)
	if r.edits != nil && r.edits.LeftOut {
		return dst
	}
	if w.stage.NeedsJSON {
		if prob := o.Document().NotJSON; prob != nil {
			r.err = prob
			return dst
		}
		for _, deferred := range o.Deferred() {
			if deferred.Kind == document.DroppedTag {
				o.Warn(o.Document().Problem(deferred.Offset, deferred.Message, deferred.Hint))
			}
		}
	}
	key, prob := w.key(o, r)
	if prob != nil {
		r.err = prob
		return dst
	}
	out, value, err := w.work(dst, o, r)
	r.warnings = o.Warnings
	if err != nil {
		if !errors.Is(err, ErrSkip) {
			r.err = err
		}
		return dst
	}
	r.selected = true
	r.Item = Item[T]{
		ID: o.ID, Key: key, Number: r.Number, Place: o.Root.Place(), Text: out[len(dst):], Value: value,
		IsNullItem: r.IsNullItem, Folder: w.built[o.Document().File].Folder,
	}
	if w.stage.Unique {
		r.digest = o.Root.Digest()
	}
	if w.stage.HooksShareKeys {
		r.Hook = o.HookEvents()
	}
	return out
}

func (w *worker[T]) work(dst []byte, o *kube.Object, r *result[T]) (out []byte, value T, err error) {
	if r.isLeft {
		return dst, value, nil
	}
	return w.stage.Work(dst, o)
}

func (w *worker[T]) key(o *kube.Object, r *result[T]) (string, *problem.Problem) {
	if w.stage.IgnoresKeys || r.IsNullItem {
		return "", nil
	}
	return w.Keyer.Key(o)
}
