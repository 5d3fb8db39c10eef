package pipeline

import (
	"iter"

	"yamlsplit/internal/document"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/problem"
)

const (
	// A batch is full at this many bytes or results, which only aliases or a large List bring it to.
	fullBatch   = 8 << 20
	fullResults = 4 << 10
	// mostKept is the bytes of the trees that may wait for WorkTogether.
	mostKept = 1 << 20
	// largeList is the size from which a List is parsed in runs, on all workers.
	largeList = 1 << 20
)

// batch is the results of one job.
type batch[T any] struct {
	results   []result[T]
	text      []byte
	warning   *problem.Problem // about a whole source
	expansion int              // of its documents, by aliases

	// If leavesWork is set, the selected objects wait in left, and go to WorkTogether in groups.
	leavesWork bool
	left       []kube.Object

	// rest is the documents that the job left to the consumer, so that memory stays bounded.
	rest []document.Input
	// The first of them may be a large List, or an array to expand, or may have had this many objects done.
	list    *document.List
	isArray bool
	done    int
	// needsRest is set if a run of a List could not be read alone.
	needsRest bool
}

func (b *batch[T]) isFull() bool {
	return len(b.text)+b.expansion > fullBatch || len(b.results) >= fullResults
}

func (b *batch[T]) empty() {
	clear(b.results)
	*b = batch[T]{results: b.results[:0], text: b.text[:0], left: b.left}
}

func (w *worker[T]) newBatch() *batch[T] {
	if b, ok := w.batches.Get().(*batch[T]); ok {
		return b
	}
	return &batch[T]{text: make([]byte, 0, batchBytes+batchBytes/4)}
}

func (w *worker[T]) recycle(b *batch[T]) {
	if cap(b.text) <= fullBatch {
		b.empty()
		w.batches.Put(b)
	}
}

// borrowParser returns a parser, which must be given to returnParser.
func (w *worker[T]) borrowParser() *document.Parser {
	parser, ok := w.parsers.Get().(*document.Parser)
	if !ok {
		parser = &document.Parser{Options: w.parsing}
	}
	return parser
}

func (w *worker[T]) returnParser(parser *document.Parser) {
	parser.Release()
	parser.KeepsAll = false
	w.parsers.Put(parser)
}

// parseBatch works on documents until the batch is full, or it meets a large List.
func (w *worker[T]) parseBatch(inputs []document.Input) *batch[T] {
	parser := w.borrowParser()
	defer w.returnParser(parser)
	b := w.newBatch()
	b.leavesWork = w.stage.WorkTogether != nil
	parser.KeepsAll = b.leavesWork
	defer w.workOnLeft(b)
	stopped := false
	add := func(o *kube.Object) bool {
		stopped = b.done > 0 && b.isFull()
		if !stopped {
			w.add(b, o)
			b.done++
		}
		return !stopped
	}
	for i, in := range inputs {
		b.rest, b.done = inputs[i:], 0
		b.list = w.cutList(in)
		b.isArray = w.ExpandArrays && document.MayBeArray(&in)
		if b.list != nil || b.isArray || b.isFull() {
			return b
		}
		if w.parsing.Lint && in.Start == in.End { // no Work will see it
			if prob := document.TabAboveContent(&problem.Origin{Input: in}); prob != nil {
				b.results = append(b.results, result[T]{err: prob})
			}
		}
		doc, prob := parser.Parse(in)
		w.eachObject(b, doc, prob, nil, add)
		if stopped {
			return b
		}
		if b.leavesWork && parser.Kept() > mostKept {
			w.workOnLeft(b)
			parser.Release()
		}
	}
	b.rest = nil
	return b
}

// cutList returns the runs of a large List whose items are to be taken one by one, or nil.
func (w *worker[T]) cutList(in document.Input) *document.List {
	if len(in.Text) < w.largeList || w.expansion == kube.NoLists {
		return nil
	}
	list := document.CutList(in, w.parsing, min(batchBytes, w.largeList))
	if list == nil {
		return nil
	}
	envelope := kube.Object{ID: kube.Identify(list.Envelope.Root), Root: list.Envelope.Root}
	if !envelope.ExpandsWhateverItHolds(w.expansion) {
		return nil
	}
	return list
}

// runs yields a job for each run of a List.
func (w *worker[T]) runs(list *document.List) iter.Seq[job[*batch[T]]] {
	return func(yield func(job[*batch[T]]) bool) {
		id := kube.Identify(list.Envelope.Root)
		for run := range list.Runs() {
			if !yield(job[*batch[T]]{Size: batchBytes, Run: func() *batch[T] { return w.parseRun(list, run, id) }}) {
				return
			}
		}
	}
}

func (w *worker[T]) parseRun(list *document.List, run int, id kube.ID) *batch[T] {
	parser := w.borrowParser()
	defer w.returnParser(parser)
	b := w.newBatch()
	b.leavesWork = w.stage.WorkTogether != nil
	defer w.workOnLeft(b)
	doc, prob, needsRest := parser.ParseRun(list, run)
	b.needsRest = needsRest
	if !needsRest {
		for o := range w.objects(b, doc, prob, &id) {
			w.add(b, o)
		}
	}
	return b
}

// objects is eachObject as an iterator, which costs a few allocations.
func (w *worker[T]) objects(
	b *batch[T], doc *document.Document, prob *problem.Problem, list *kube.ID,
) iter.Seq[*kube.Object] {
	return func(yield func(*kube.Object) bool) { w.eachObject(b, doc, prob, list, yield) }
}

// eachObject yields the objects of what the parser returned: a document or, given
// its List, a run. A problem that concerns them all is added to the batch instead.
func (w *worker[T]) eachObject(
	b *batch[T], doc *document.Document, prob *problem.Problem, list *kube.ID, yield func(*kube.Object) bool,
) {
	if doc != nil {
		prob = w.problemIn(doc)
	}
	if prob != nil {
		b.results = append(b.results, result[T]{err: prob})
	}
	if prob != nil || doc == nil || doc.Root.IsNull() && !w.keepsNull(doc) {
		return
	}
	b.expansion += excess(doc)
	var found bool
	if list != nil {
		found = kube.EachItem(doc, *list, w.expansion, yield)
	} else {
		found = kube.EachObject(doc, w.expansion, yield)
	}
	if !found { // an empty List, so no rule will see its keys
		if prob := conflictIn(doc); prob != nil {
			b.results = append(b.results, result[T]{err: prob})
		}
	}
}

// keepsNull reports whether a null document goes to the stage. An array's item is a value, but nothing for a server.
func (w *worker[T]) keepsNull(doc *document.Document) bool {
	return w.KeepEmpty || doc.IsItem && !w.stage.Lint && !w.stage.ForServer
}

// excess returns the memory that aliases add to a document beyond what any sensible use of them would.
func excess(doc *document.Document) int {
	const sensible = 16 // times its size
	return max(0, doc.Expansion()-sensible*(doc.To-doc.From))
}

// problemIn returns what keeps all of a parsed document from the stage.
func (w *worker[T]) problemIn(doc *document.Document) *problem.Problem {
	switch {
	case !w.stage.Lint:
		return conflictIn(doc)
	case doc.AsKubectl:
		return doc.NotJSON
	}
	return nil
}

func conflictIn(doc *document.Document) *problem.Problem {
	for _, deferred := range doc.Deferred {
		if deferred.Kind == document.Conflict {
			prob := doc.Problem(deferred.Offset, deferred.Message, deferred.Hint)
			prob.Rule = problem.DuplicateKey
			return prob
		}
	}
	return nil
}
