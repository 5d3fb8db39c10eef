package pipeline

import (
	"errors"
	"io"
	"slices"

	"yamlsplit/internal/document"
	"yamlsplit/internal/memory"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/secret"
	"yamlsplit/internal/split"
)

const (
	batchPieces = 512
	batchBytes  = 128 << 10
	longInput   = 8 * batchBytes
)

// reader cuts the sources into jobs, on a goroutine of its own.
type reader[T any] struct {
	*worker[T]
	yield   func(job[*batch[T]]) bool
	stopped bool
	inputs  []document.Input // not yet in a job
	size    int              // of the inputs
	total   int64            // the bytes read so far
}

func (w *worker[T]) jobs(yield func(job[*batch[T]]) bool) {
	r := reader[T]{worker: w, yield: yield}
	for _, source := range w.Sources {
		err := r.read(source)
		r.flush()
		if err != nil {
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

func (r *reader[T]) submitWarning(p *problem.Problem) {
	p.Severity = problem.Warning
	r.submit(0, func() *batch[T] { return &batch[T]{warning: p} })
}

func (r *reader[T]) flush() {
	if len(r.inputs) == 0 {
		return
	}
	inputs := slices.Clone(r.inputs)
	r.submit(r.size, func() *batch[T] { return r.parseBatch(inputs) })
	clear(r.inputs)
	r.inputs = r.inputs[:0]
	r.size = 0
}

func (r *reader[T]) read(source Source) error {
	file, err := source.open()
	if err != nil {
		return err
	}
	defer file.Close()

	splitter := split.New(watchedFile[T]{file, r, r.leastJob(source)}, r.MaxDocumentSize)
	if source.Info != nil {
		splitter.Expect(source.Info.Size())
		expect(source.Info.Size())
		if r.stage.Lint {
			memory.ExpectGrowth(source.Info.Size())
		}
	}
	if !r.FrontMatter || source.IsOutput {
		return r.readPieces(splitter, source)
	}
	err = splitter.KeepFrontMatter()
	switch start := (problem.Place{File: source.Name, Line: 1, Column: 1}); {
	case errors.Is(err, split.ErrTOMLFrontMatter):
		r.submitWarning(problem.New(start, "this file is skipped, because its front matter is TOML", ""))
	case err != nil:
		return r.explain(err, start)
	default:
		if err := r.readPieces(splitter, source); err != nil {
			return err
		}
	}
	if source.IsFile() {
		return nil
	}
	r.flush()
	_, err = io.Copy(io.Discard, file) // or the command that writes to the pipe would fail
	return err
}

// leastJob is 0 if a read may block. A file's jobs are larger for WorkTogether, as long as each worker can have two.
func (r *reader[T]) leastJob(source Source) int {
	if r.stage.WorkTogether == nil || source.Info == nil || !source.Info.Mode().IsRegular() {
		return 0
	}
	const leastJobs = 16
	share := capacity * slotSize / (2 * max(r.Workers, 1))
	return int(min(source.Info.Size()/leastJobs, int64(share-batchBytes)))
}

func (r *reader[T]) readPieces(splitter *split.Splitter, source Source) (err error) {
	in := document.Input{File: source.Name, IsPrivate: source.IsPrivate}
	var trail secret.Trail
	for !r.stopped {
		in.Piece, err = splitter.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return r.explain(err, problem.Place{File: in.File, Line: in.Line, Column: in.Column})
		}
		in.AfterSecret = trail.AfterSecret(&in.Piece)
		r.inputs = append(r.inputs, in)
		r.size += len(in.Text)
		if len(r.inputs) == batchPieces {
			r.flush()
		}
	}
	return nil
}

// explain turns an error of the splitter's into a problem, if the input is its cause.
func (r *reader[T]) explain(err error, place problem.Place) error {
	p := problem.New(place, "", "")
	p.Rule = problem.Syntax
	switch {
	case errors.Is(err, split.ErrTooLarge):
		p.Rule = problem.TooLarge
		p.Message = "this document is larger than the limit of " + problem.Size(r.MaxDocumentSize)
		p.Hint = `raise --max-document-size, or look for missing "---" lines`
	case errors.Is(err, split.ErrBrokenUTF16):
		p.Message = "this UTF-16 text has only a part of a character here"
		p.Hint = "check that the file was not cut short, and save it again"
	case errors.Is(err, split.ErrOpenFrontMatter):
		p.Message = "the front matter that begins here is never closed"
		p.Hint = `end it with a line that holds only "---"`
	default:
		return err
	}
	return p
}

// watchedFile lets the reader act around each read of the splitter's.
type watchedFile[T any] struct {
	file   io.Reader
	reader *reader[T]
	// leastJob is how many bytes may wait for the next read.
	leastJob int
}

func (w watchedFile[T]) Read(p []byte) (int, error) {
	if w.reader.size >= w.leastJob {
		w.reader.flush()
	}
	n, err := w.file.Read(p)
	w.reader.total += int64(n)
	expect(w.reader.total)
	return n, err
}

// expect notes that the input has at least this size.
func expect(size int64) {
	if size > longInput {
		memory.ExpectLongInput()
	}
}
