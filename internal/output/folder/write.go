package folder

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path"
	"slices"
)

const privateMode fs.FileMode = 0o600

// changesRecord reports whether the record must be written, if only to bring it to the present version.
func (p *plan) changesRecord() bool {
	return p.record.version != recordVersion || !slices.Equal(slices.Sorted(slices.Values(p.kept)), p.record.names)
}

// carryOut stages every new file, and only then changes the folder. The record
// goes first and names old and new files alike, so that whenever the process is
// killed, the next run knows which files are its own.
func (p *plan) carryOut(ctx context.Context) error {
	var early, late []write // before and after pruning
	if p.changesRecord() {
		early = append(early, write{File: recordFile(slices.Concat(p.kept, p.Removed)), old: p.recordInfo})
	}
	for _, w := range p.writes {
		if w.blocker == "" {
			early = append(early, w)
		} else {
			late = append(late, w)
		}
	}
	if len(p.Removed) > 0 {
		late = append(late, write{File: recordFile(p.kept), old: p.recordInfo})
	}

	p.clearLeftovers()
	s := staging{plan: p, prefix: fmt.Sprintf("%s-%x-", recordName, rand.Uint32()), buffer: make([]byte, 64<<10)}
	defer s.clear()
	if err := s.stageAll(ctx, slices.Concat(early, late)); err != nil {
		return err
	}
	if err := s.move(early); err != nil {
		return err
	}
	for _, file := range p.protect {
		if err := p.root.Chmod(file.name, privateMode); err != nil {
			return p.failed("protect the Secret in", file.name, err)
		}
	}
	for _, name := range p.Removed {
		if err := p.remove(name); err != nil {
			return err
		}
	}
	return s.move(late)
}

// staging is the temporary files and the new folders of an update. A temporary
// file lies in its target's folder, so that what would stop the move shows before any move is made.
type staging struct {
	*plan
	prefix     string
	buffer     []byte
	temporary  []string // not yet moved
	subfolders []string // made inside the root, outermost first
}

func (s *staging) stageAll(ctx context.Context, writes []write) error {
	for i, w := range writes {
		if err := s.stage(w); err != nil {
			return s.failed("write", w.Name, err)
		}
		if ctx.Err() != nil {
			return ErrInterrupted
		}
		s.Progress(i)
	}
	return nil
}

func (s *staging) makeFolder(name string) error {
	for _, dir := range missing(name, path.Dir, s.root.Lstat) {
		if err := s.root.Mkdir(dir, 0o777); err != nil {
			return err
		}
		s.subfolders = append(s.subfolders, dir)
	}
	return nil
}

func (s *staging) stage(w write) error {
	dir := path.Dir(cmp.Or(w.blocker, w.Name))
	if err := s.makeFolder(dir); err != nil {
		return err
	}
	mode := fs.FileMode(0o666)
	if w.Private {
		mode = privateMode
	} else if w.old != nil {
		mode = w.old.Mode().Perm()
	}
	name := path.Join(dir, fmt.Sprint(s.prefix, len(s.temporary)))
	file, err := s.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	s.temporary = append(s.temporary, name)
	// The wrappers hide ReadFrom and WriteTo, which would each allocate a buffer for every file.
	_, err = io.CopyBuffer(struct{ io.Writer }{file}, struct{ io.Reader }{w.content()}, s.buffer)
	if err == nil && w.old != nil {
		_ = file.Chmod(mode) // undoes the umask, where the file system has modes
	}
	return cmp.Or(err, file.Close())
}

// move puts the next staged files in their places.
func (s *staging) move(writes []write) error {
	for _, w := range writes {
		if w.blocker != "" {
			if err := s.makeFolder(path.Dir(w.Name)); err != nil {
				return s.failed("write", w.Name, err)
			}
		}
		if err := s.root.Rename(s.temporary[0], w.Name); err != nil {
			return s.failed("replace", w.Name, err)
		}
		s.temporary = s.temporary[1:]
	}
	return nil
}

// clear removes what was not moved, and the new folders that stayed empty.
func (s *staging) clear() {
	for _, name := range s.temporary {
		_ = s.root.Remove(name)
	}
	for _, dir := range slices.Backward(s.subfolders) {
		_ = s.root.Remove(dir)
	}
}
