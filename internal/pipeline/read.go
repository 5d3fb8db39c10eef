package pipeline

import (
	"errors"
	"fmt"
	"io"

	"yamlsplit/internal/document"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/split"
)

const (
	batchPieces = 512
	batchBytes  = 128 << 10
	// A document this large is parsed by the reader, so that if it is a List the workers can share its items.
	largeDocument = 4 << 20
)

// TooLarge is the rule under which a document over the size limit is reported.
const TooLarge = "too-large"

// reader cuts the sources into jobs, on a goroutine of its own.
type reader[T any] struct {
	*worker[T]
	yield   func(job[*batch[T]]) bool
	stopped bool
	inputs  []document.Input // not yet in a job
	size    int
}

func (w *worker[T]) jobs(yield func(job[*batch[T]]) bool) {
	r := reader[T]{worker: w, yield: yield}
	for _, source := range w.Sources {
		err := r.read(source)
		if r.flush(); err != nil {
			r.submitError(err)
		}
		if r.stopped {
			return
		}
	}
}

func (r *reader[T]) submit(size int, run func() *batch[T]) {
	r.stopped = r.stopped || !r.yield(job[*batch[T]]{Size: size, Run: run})
}

// submitError passes an error on in its place among the results.
func (r *reader[T]) submitError(err error) {
	r.submit(0, func() *batch[T] { return &batch[T]{results: []result[T]{{err: err}}} })
}

func (r *reader[T]) flush() {
	if inputs := r.inputs; len(inputs) > 0 {
		r.submit(r.size, func() *batch[T] { return r.parseBatch(inputs) })
		r.inputs, r.size = make([]document.Input, 0, len(inputs)), 0
	}
}

func (r *reader[T]) read(source Source) error {
	file, err := source.open()
	if err != nil {
		return err
	}
	defer file.Close()

	// Any read may block, so the documents gathered so far go out before each.
	splitter := split.New(hookedReader{file, r.flush}, r.MaxDocumentSize)
	in := document.Input{File: source.Name}
	var trail problem.Trail
	for !r.stopped {
		in.Piece, err = splitter.Next()
		in.AfterSecret = trail.AfterSecret(&in.Piece)
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case errors.Is(err, split.ErrTooLarge):
			p := problem.New(problem.Place{File: in.File, Line: in.Line, Column: in.Column},
				fmt.Sprintf("this document is larger than the limit of %s", problem.Size(r.MaxDocumentSize)),
				`raise --max-document-size, or look for missing "---" lines`)
			p.Rule = TooLarge
			return p
		case err != nil:
			return err
		case len(in.Text) >= largeDocument:
			r.flush()
			r.shareOut(in)
		default:
			if r.inputs, r.size = append(r.inputs, in), r.size+len(in.Text); len(r.inputs) == batchPieces {
				r.flush()
			}
		}
	}
	return nil
}

// shareOut parses a large document here, and makes jobs of its objects.
func (r *reader[T]) shareOut(in document.Input) {
	objects, fault := r.parse(new(document.Parser), in, nil)
	if fault != nil {
		r.submitError(fault)
	}
	for len(objects) > 0 && !r.stopped {
		n := 1
		for n < min(len(objects), batchPieces) && objects[n].To-objects[0].From < batchBytes {
			n++
		}
		share := objects[:n]
		objects = objects[n:]
		r.submit(share[n-1].To-share[0].From, func() *batch[T] { return r.workBatch(share) })
	}
}

func (w *worker[T]) workBatch(objects []kube.Object) *batch[T] {
	b := w.newBatch()
	for i := range objects {
		w.add(b, &objects[i])
	}
	return b
}

type hookedReader struct {
	io.Reader
	before func()
}

func (h hookedReader) Read(p []byte) (int, error) {
	h.before()
	return h.Reader.Read(p)
}
