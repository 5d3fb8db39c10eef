package repo

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

// disk is the file system as a tree sees it. A nil disk is the real one. Any other lays a snapshot's version of some
// paths over it, so that the snapshot can be read in the checkout's own place. It is safe for concurrent use.
type disk struct {
	overlays map[string]*overlay // by path, with the links among its folders resolved
	names    map[string][]string // of the overlays, by folder
	hasLinks bool                // a link differs, and so may any path
	resolved sync.Map            // folders as they are written, to the same with no links
}

var realDisk *disk

// overlay is a path as the snapshot has it. It is its own fs.FileInfo.
type overlay struct {
	name     string
	isAbsent bool
	mode     fs.FileMode
	text     []byte // a link's is its target
}

func (o *overlay) Name() string       { return o.name }
func (o *overlay) Size() int64        { return int64(len(o.text)) }
func (o *overlay) Mode() fs.FileMode  { return o.mode }
func (o *overlay) ModTime() time.Time { return time.Time{} }
func (o *overlay) IsDir() bool        { return o.mode.IsDir() }
func (o *overlay) Sys() any           { return nil }

func newDisk() *disk { return &disk{overlays: map[string]*overlay{}, names: map[string][]string{}} }

func (d *disk) set(path string, o overlay) {
	o.name = filepath.Base(path)
	if d.overlays[path] == nil {
		d.names[filepath.Dir(path)] = append(d.names[filepath.Dir(path)], o.name)
	}
	d.overlays[path] = &o
	info, err := os.Lstat(path)
	d.hasLinks = d.hasLinks || o.mode == fs.ModeSymlink || err == nil && info.Mode().Type() == fs.ModeSymlink
}

// settleFolders adds the folders that only the snapshot has, and takes away those in which it has nothing.
func (d *disk) settleFolders(top string) {
	d.resolved.Clear()
	for _, path := range slices.Sorted(maps.Keys(d.overlays)) {
		for folder := filepath.Dir(path); Holds(top, folder) && folder != top; folder = filepath.Dir(folder) {
			if info, err := d.entry(folder); !d.overlays[path].isAbsent && (err != nil || !info.IsDir()) {
				d.set(folder, overlay{mode: fs.ModeDir})
			}
		}
	}
	var prune func(folder string)
	prune = func(folder string) {
		if entries, err := d.readDir(folder); err == nil && len(entries) == 0 && folder != top {
			d.set(folder, overlay{isAbsent: true})
			prune(filepath.Dir(folder))
		}
	}
	for _, folder := range slices.Backward(slices.Sorted(maps.Keys(d.names))) {
		prune(folder)
	}
	d.resolved.Clear()
}

// entry is Lstat for a path with no link among its folders.
func (d *disk) entry(path string) (fs.FileInfo, error) {
	switch o := d.overlays[path]; {
	case o == nil && d.overlays[filepath.Dir(path)] == nil:
		return os.Lstat(path)
	case o == nil || o.isAbsent:
		return nil, &fs.PathError{Op: "lstat", Path: path, Err: fs.ErrNotExist}
	default:
		return o, nil
	}
}

var errLinkLoop = errors.New("too many links")

// resolve takes an absolute path, which may have ".." after a link.
func (d *disk) resolve(path string, linksSoFar int) (string, error) {
	const mostLinks = 40
	above, name := filepath.Split(strings.TrimRight(path, string(filepath.Separator)))
	if name == "" {
		return filepath.Clean(path), nil
	}
	folder, err := d.resolveFolder(above, linksSoFar)
	if err != nil {
		return "", err
	}
	path = filepath.Join(folder, name)
	info, err := d.entry(path)
	switch {
	case err != nil || info.Mode().Type() != fs.ModeSymlink:
		return path, err
	case linksSoFar > mostLinks:
		return "", errLinkLoop
	}
	target, err := os.Readlink(path)
	if o := d.overlays[path]; o != nil {
		target, err = filepath.FromSlash(string(o.text)), nil
	}
	if err != nil {
		return "", err
	}
	if !filepath.IsAbs(target) {
		target = folder + string(filepath.Separator) + target
	}
	return d.resolve(target, linksSoFar+1)
}

func (d *disk) resolveFolder(path string, linksSoFar int) (string, error) {
	known, _ := d.resolved.Load(path)
	if folder, isKnown := known.(string); isKnown {
		return folder, nil
	}
	folder, err := d.resolve(path, linksSoFar)
	if err == nil {
		d.resolved.Store(path, folder)
	}
	return folder, err
}

func (d *disk) evalSymlinks(path string) (string, error) {
	if d == nil {
		return filepath.EvalSymlinks(path)
	}
	return d.resolve(absolute(path), 0)
}

// absolute does not clean the path, since ".." after a link leads elsewhere than it reads.
func absolute(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	working, _ := os.Getwd() // without one, the path leads nowhere
	return working + string(filepath.Separator) + path
}

// realPath resolves the links in as much of a path as exists.
func (d *disk) realPath(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := d.evalSymlinks(path); err == nil {
		return resolved
	}
	if above := filepath.Dir(path); above != path {
		return filepath.Join(d.realPath(above), filepath.Base(path))
	}
	return path
}

// realPath is that of the real disk.
func realPath(path string) string { return realDisk.realPath(path) }

func (d *disk) stat(path string) (fs.FileInfo, error) {
	if d == nil {
		return os.Stat(path)
	}
	target, err := d.evalSymlinks(path)
	if err != nil {
		return nil, err
	}
	return d.entry(target)
}

func (d *disk) lstat(path string) (fs.FileInfo, error) {
	if d == nil {
		return os.Lstat(path)
	}
	above, name := filepath.Split(absolute(path))
	folder, err := d.resolveFolder(above, 0)
	if err != nil {
		return nil, err
	}
	return d.entry(filepath.Join(folder, name))
}

func (d *disk) isFolder(path string) bool {
	info, err := d.stat(path)
	return err == nil && info.IsDir()
}

func (d *disk) isFile(path string) bool {
	info, err := d.stat(path)
	return err == nil && info.Mode().IsRegular()
}

func (d *disk) readFile(path string) ([]byte, error) {
	if d == nil {
		return os.ReadFile(path)
	}
	target, err := d.evalSymlinks(path)
	if err != nil {
		return nil, err
	}
	if o := d.overlays[target]; o != nil {
		return o.text, nil
	}
	return os.ReadFile(target)
}

func (d *disk) readDir(path string) (entries []fs.DirEntry, err error) {
	if d == nil {
		return os.ReadDir(path)
	}
	folder, err := d.evalSymlinks(path)
	if err == nil && d.overlays[folder] == nil {
		entries, err = os.ReadDir(folder)
	}
	entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool {
		return d.overlays[filepath.Join(folder, e.Name())] != nil
	})
	for _, name := range d.names[folder] {
		if o := d.overlays[filepath.Join(folder, name)]; !o.isAbsent {
			entries = append(entries, fs.FileInfoToDirEntry(o))
		}
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, err
}

// differs reports whether a path may hold something else than on the real disk.
func (d *disk) differs(path string) bool {
	return d != nil && (d.hasLinks || d.overlays[d.realPath(path)] != nil)
}

// has reports whether the snapshot has a path that the checkout lacks, or has otherwise.
func (d *disk) has(path string) bool {
	return d != nil && d.overlays[path] != nil && !d.overlays[path].isAbsent
}
