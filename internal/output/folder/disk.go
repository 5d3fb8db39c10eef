package folder

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// disk is the folder as the file system has it. Names are relative to it, with forward slashes.
type disk struct {
	dir    string
	root   *os.Root // nil if the folder does not exist
	made   []string // the folders that were made to get dir, outermost first
	unlock func()
}

// open opens the folder, if it exists.
func (d *disk) open() error {
	// Opening a FIFO would wait for a writer.
	info, err := os.Stat(d.dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return d.failed("read", ".", err)
	case !info.IsDir():
		return fmt.Errorf("%s is not a folder; -o takes a folder, and --stdout writes one stream", d.dir)
	}
	d.root, err = os.OpenRoot(d.dir)
	if err != nil {
		return d.failed("read", ".", err)
	}
	return nil
}

// errBusy is returned by lock while another run has the folder.
var errBusy = errors.New("another run has the folder")

// openAlone opens the folder, which it makes if need be, and keeps other runs out of it until close.
func (d *disk) openAlone(ctx context.Context, waiting func()) error {
	// A lock that blocks could not be interrupted.
	const pause = 50 * time.Millisecond
	for first := true; ; first = false {
		if err := d.openOrMake(); err != nil {
			return err
		}
		unlock, err := lock(d.root)
		if !errors.Is(err, errBusy) {
			d.unlock = unlock
			return err
		}
		// The folder is opened afresh each time, since a run that fails removes one that it made.
		_ = d.root.Close()
		d.root, d.made = nil, nil
		if first {
			waiting()
		}
		select {
		case <-ctx.Done():
			return ErrInterrupted
		case <-time.After(pause):
		}
	}
}

func (d *disk) openOrMake() error {
	if err := d.open(); err != nil || d.root != nil {
		return err
	}
	d.made = missing(filepath.Clean(d.dir), filepath.Dir, os.Lstat)
	err := os.MkdirAll(d.dir, 0o777)
	if err == nil {
		d.root, err = os.OpenRoot(d.dir)
	}
	if err != nil {
		return d.failed("make the folder", ".", err)
	}
	return nil
}

// close lets go of the folder, and removes it if it is new and stayed empty.
func (d *disk) close() {
	if d.root != nil {
		_ = d.root.Close()
	}
	if d.unlock != nil {
		d.unlock()
	}
	for _, dir := range slices.Backward(d.made) {
		_ = os.Remove(dir)
	}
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

// shown returns a name as the user would type it.
func (d *disk) shown(name string) string { return filepath.Join(d.dir, name) }

// failed names the file that the user knows, in place of a temporary one.
func (d *disk) failed(verb, name string, err error) error {
	if cause := errors.Unwrap(err); cause != nil {
		err = cause
	}
	return fmt.Errorf("cannot %s %s: %w", verb, d.shown(name), err)
}

// obstacle is what stands where a file or one of its folders should be, and is something else.
type obstacle struct {
	name, shown string
	info        fs.FileInfo
	needed      string // "file" or "folder"
}

func (o *obstacle) Error() string {
	if o.info.Mode()&fs.ModeSymlink != 0 {
		return o.shown + " is a symbolic link, and split does not write through links; move it out of the way"
	}
	return fmt.Sprintf("%s is not a %s; move it out of the way", o.shown, o.needed)
}

// stat returns the regular file at name, or nil if there is nothing. Whatever
// else stands at name or above it, a link above all, is an *obstacle.
func (d *disk) stat(name string) (info fs.FileInfo, err error) {
	if d.root == nil {
		return nil, nil
	}
	at := ""
	for part := range strings.SplitSeq(name, "/") {
		at = path.Join(at, part)
		info, err = d.root.Lstat(at)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil, nil
		case err != nil:
			return nil, d.failed("read", at, err)
		case at != name && !info.IsDir():
			return nil, &obstacle{at, d.shown(at), info, "folder"}
		case at == name && !info.Mode().IsRegular():
			return nil, &obstacle{at, d.shown(at), info, "file"}
		}
	}
	return info, nil
}

// remove removes a file, and the folders that this empties.
func (d *disk) remove(name string) error {
	if err := d.root.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return d.failed("remove", name, err)
	}
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if d.root.Remove(dir) != nil {
			break
		}
	}
	return nil //nolint:nilerr // a folder that is not empty stays
}
