package folder

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"
)

const privateMode fs.FileMode = 0o600

// carryOut stages every new file, and only then changes the folder. The record
// goes first and names old and new files alike, so that whenever the process is
// killed, the next run knows which files are its own.
func (p *plan) carryOut(ctx context.Context) error {
	writes := p.writes
	if during := slices.Sorted(slices.Values(slices.Concat(p.kept, p.Removed))); p.record == nil || !slices.Equal(during, p.recorded) {
		writes = slices.Insert(writes, 0, write{recordFile(during), p.record})
	}
	beforePruning := len(writes)
	if len(p.Removed) > 0 {
		writes = append(writes, write{recordFile(p.kept), p.record})
	}

	s := staging{plan: p, prefix: fmt.Sprintf("%s-%x-", recordName, rand.Uint32()), buffer: make([]byte, 64<<10)}
	defer s.clear()
	if err := s.stageAll(ctx, writes); err != nil {
		return err
	}
	if err := s.move(writes[:beforePruning]); err != nil {
		return err
	}
	for _, name := range p.protect {
		if err := p.root.Chmod(name, privateMode); err != nil {
			return p.failed("protect", name, err)
		}
	}
	if err := p.prune(); err != nil {
		return err
	}
	return s.move(writes[beforePruning:])
}

// staging is the temporary files and the new folders of an update. A temporary
// file lies in its target's folder, so that what would stop the move shows before any move is made.
type staging struct {
	*plan
	prefix     string
	buffer     []byte
	temporary  []string // not yet moved
	subfolders []string // made inside the root, outermost first
	folders    []string // made to get the root, likewise
}

func (s *staging) stageAll(ctx context.Context, writes []write) (err error) {
	if s.root == nil {
		s.folders = missing(filepath.Clean(s.Dir), filepath.Dir, os.Lstat)
		if err = os.MkdirAll(s.Dir, 0o777); err != nil {
			return err
		}
		if s.root, err = os.OpenRoot(s.Dir); err != nil {
			return err
		}
	}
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

// missing returns dir and its parents, as far as they do not exist, outermost first.
func missing(dir string, parent func(string) string, lstat func(string) (fs.FileInfo, error)) []string {
	if dir == parent(dir) {
		return nil
	}
	if _, err := lstat(dir); !errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return append(missing(parent(dir), parent, lstat), dir)
}

func (s *staging) stage(w write) error {
	for _, dir := range missing(path.Dir(w.Name), path.Dir, s.root.Lstat) {
		if err := s.root.Mkdir(dir, 0o777); err != nil {
			return err
		}
		s.subfolders = append(s.subfolders, dir)
	}
	mode := fs.FileMode(0o666)
	if w.Private {
		mode = privateMode
	} else if w.old != nil {
		mode = w.old.Mode().Perm()
	}
	name := path.Join(path.Dir(w.Name), fmt.Sprint(s.prefix, len(s.temporary)))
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
	if closeErr := file.Close(); err == nil {
		return closeErr
	}
	return err
}

// move puts the next staged files in their places.
func (s *staging) move(writes []write) error {
	for _, w := range writes {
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
	if len(s.folders) > 0 && s.root != nil {
		_ = s.root.Close() // Windows cannot remove an open folder
	}
	for _, dir := range slices.Backward(s.folders) {
		_ = os.Remove(dir)
	}
}

// prune removes the stale files, and the folders that this empties.
func (p *plan) prune() error {
	for _, name := range p.Removed {
		if err := p.root.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return p.failed("remove", name, err)
		}
		for dir := path.Dir(name); dir != "." && p.root.Remove(dir) == nil; {
			dir = path.Dir(dir)
		}
	}
	return nil
}
