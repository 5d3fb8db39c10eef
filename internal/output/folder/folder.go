// Package folder owns the output folder of split. It plans every change before
// it makes any, stages new content beside its place and moves it there, and
// keeps a record of the files that are its own.
package folder

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"strings"
)

// File is a file that the folder should hold.
type File struct {
	Name    string // relative, with forward slashes
	Parts   []*io.SectionReader
	Private bool // only its owner may read it
	Objects bool // it holds a Kubernetes object
	// Deployment is the folder of the deployment that it is part of, if it was built.
	Deployment string
}

// Text returns a part for File.Parts.
func Text(text string) *io.SectionReader {
	return io.NewSectionReader(strings.NewReader(text), 0, int64(len(text)))
}

func (f *File) size() (total int64) {
	for _, part := range f.Parts {
		total += part.Size()
	}
	return total
}

func (f *File) content() io.Reader {
	readers := make([]io.Reader, len(f.Parts))
	for i, part := range f.Parts {
		readers[i] = io.NewSectionReader(part, 0, part.Size())
	}
	return io.MultiReader(readers...)
}

// Target is a folder, and what may be done to it.
type Target struct {
	Dir                  string
	Force, Prune, DryRun bool
	// Inputs are never overwritten or removed.
	Inputs []fs.FileInfo
	// Keeps, if set, reports whether a recorded file stays although it is no longer produced.
	Keeps func(name string) bool
	// Guard is called before the first write. Its context is cancelled to
	// interrupt the update, and its function called when the update is over.
	Guard    func() (context.Context, context.CancelFunc)
	Progress func(files int)
	// Waiting is called once if another run has the folder.
	Waiting func()
}

// Changes is what an update did, or would do. The names are sorted.
type Changes struct {
	Added, Replaced, Removed []string
	Unchanged                int
	Stale                    int // recorded files that are no longer produced, and were kept
	Unbuilt                  int // the same, of those that Keeps holds for
}

// ErrInterrupted is returned when the Guard's context ends an update.
var ErrInterrupted = errors.New("interrupted; the folder is unchanged")

// Update makes the folder hold the files. If it fails before the files are
// moved into place, the folder is as it was.
func (t Target) Update(files []File) (Changes, error) {
	p := plan{Target: t, disk: disk{dir: t.Dir}}
	if t.DryRun {
		defer p.close()
		if err := p.open(); err != nil {
			return Changes{}, err
		}
		err := p.make(files)
		return p.Changes, err
	}
	ctx, done := t.Guard()
	defer done()
	defer p.close()
	if err := p.openAlone(ctx, t.Waiting); err != nil {
		return Changes{}, err
	}
	if err := p.make(files); err != nil {
		return Changes{}, err
	}
	return p.Changes, p.carryOut(ctx)
}
