// Package repo owns the way to a source tree on disk: which files it has, which of them may be read (gate.go),
// what git says of them, and what their names and marks suggest. All that check reads of a checkout comes this way.
//
// Its answers depend on the tree, and not on which files a run was given, so
// that a file is treated alike in a walk and in any batch of pre-commit's. It
// reads nothing until it is asked, and never reports a fault of its own: a file
// that it cannot read tells it nothing.
package repo

import (
	"io/fs"
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"yamlsplit/internal/discover"
)

// Tree is the files around a run's inputs. It belongs to one goroutine.
//
// Exported methods take a path as the user wrote it, or an absolute one. All other
// paths are absolute, with the links among their folders resolved.
type Tree struct {
	disk    *disk
	skipped []skipped
	finder  *discover.Finder
	ignored Globs
	working string
	folders map[string]*folder
	real    map[string]string // by folder, as written
	walked  []string          // the folders that the user named
	named   map[string]bool   // the files that the user named

	texts       map[string][]byte // see Read
	textBytes   int
	around      []string // what Around returned
	outsideGit  Gate
	holders     map[kindAndName]holding // see MayBePatch
	ignoreFiles map[string]*ignoreFiles // by top folder
	gitTops     map[string]string       // by named folder
	isIgnored   map[string]bool         // see IsIgnored

	isApart           bool
	lackingSubmodules []string
	hidden            string // see Hide
}

// New returns a Tree that sees the files that finder would read, less those that match ignored.
func New(finder *discover.Finder, ignored Globs) *Tree {
	return &Tree{
		finder: finder, ignored: ignored, working: realPath("."),
		folders: map[string]*folder{}, real: map[string]string{}, named: map[string]bool{},
		texts: map[string][]byte{}, outsideGit: Gate{tops: []string{realPath(".")}},
		ignoreFiles: map[string]*ignoreFiles{}, gitTops: map[string]string{}, isIgnored: map[string]bool{},
	}
}

// Apart returns a tree for a folder that is no part of any checkout, wherever it lies, and the folder's real path.
func Apart(folder string) (*Tree, string) {
	t := New(nil, nil)
	t.isApart = true
	root := t.folder(t.realFolder(folder))
	root.isRoot = true
	root.parent = nil
	return t, root.path
}

// IsApart reports whether Apart made the tree.
func (t *Tree) IsApart() bool { return t.isApart }

func (t *Tree) realFolder(path string) string {
	resolved, known := t.real[path]
	if !known {
		resolved = t.disk.realPath(path)
		t.real[path] = resolved
	}
	return resolved
}

// Resolve returns one spelling for all the paths that lead to a file. A link to a file is a file of its own.
func (t *Tree) Resolve(file string) string {
	return filepath.Join(t.realFolder(filepath.Dir(file)), filepath.Base(file))
}

// Shown returns an absolute path as a message gives it.
func (t *Tree) Shown(path string) string {
	if !filepath.IsAbs(path) {
		return path
	}
	if relative, err := filepath.Rel(t.working, path); err == nil {
		return relative
	}
	return path
}

// folder remembers what has been asked about one folder.
type folder struct {
	disk    *disk
	path    string
	parent  *folder // nil at the root of a repository or of the disk
	isRoot  bool    // of a repository
	exists  map[string]bool
	tracked map[string]bool // of a repository's root; see isTracked
	remotes []string        // the same
	gate    Gate            // the same

	isListed  bool
	entries   []fs.DirEntry
	listError error
}

func (t *Tree) folder(path string) *folder {
	if f, known := t.folders[path]; known {
		return f
	}
	f := &folder{disk: t.disk, path: path, exists: map[string]bool{}}
	f.isRoot = f.has(".git")
	if above := filepath.Dir(path); above != path && !f.isRoot {
		f.parent = t.folder(above)
	}
	t.folders[path] = f
	return f
}

func (t *Tree) folderOf(file string) *folder { return t.folder(filepath.Dir(file)) }

// list reads the folder, the first time.
func (f *folder) list() ([]fs.DirEntry, error) {
	if !f.isListed {
		f.isListed = true
		if f.disk.isFolder(f.path) { // opening a pipe could block
			f.entries, f.listError = f.disk.readDir(f.path)
		}
	}
	return f.entries, f.listError
}

// entry returns one of those that have been listed, or nil.
func (f *folder) entry(name string) fs.DirEntry {
	byName := func(e fs.DirEntry, name string) int { return strings.Compare(e.Name(), name) }
	if i, exists := slices.BinarySearchFunc(f.entries, name, byName); exists {
		return f.entries[i]
	}
	return nil
}

// has reports whether the folder holds any of the names.
func (f *folder) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		if f.isListed && f.listError == nil && !strings.Contains(name, "/") {
			return f.entry(name) != nil
		}
		exists, known := f.exists[name]
		if !known {
			_, err := f.disk.lstat(filepath.Join(f.path, name))
			exists = err == nil
			f.exists[name] = exists
		}
		return exists
	})
}

// upwards yields the folder and those above it, as far as the root of its repository.
func (f *folder) upwards() iter.Seq[*folder] {
	return func(yield func(*folder) bool) {
		for at := f; at != nil && yield(at); {
			at = at.parent
		}
	}
}

// nearest returns the first folder, from this one upwards, that holds any of the names, or nil.
func (f *folder) nearest(names ...string) *folder {
	for at := range f.upwards() {
		if at.has(names...) {
			return at
		}
	}
	return nil
}

// root returns the root of the folder's repository, or nil.
func (f *folder) root() *folder { return f.nearest(".git") }

// below returns a path relative to a folder that holds it or is it, with forward slashes.
func below(folder, path string) (relative string, isBelow bool) {
	if path == folder {
		return "", true
	}
	const separator = string(filepath.Separator)
	relative, isBelow = strings.CutPrefix(path, strings.TrimSuffix(folder, separator)+separator)
	return filepath.ToSlash(relative), isBelow
}

// Holds reports whether a path is a folder or lies below it. Both are absolute.
func Holds(folder, path string) bool {
	_, isBelow := below(folder, path)
	return isBelow
}

// FindSettings returns the path of the nearest file of this name, from the working folder up to its
// repository's root, or "". Outside a repository, the folders above may be anyone's, and are not searched.
// The gate is that of the file's folder.
func FindSettings(name string) (path string, gate Gate) {
	t := New(nil, nil)
	working := t.folder(t.working)
	found := working.nearest(name)
	if found == nil || found != working && working.root() == nil {
		return "", Gate{}
	}
	return t.Shown(filepath.Join(found.path, name)), t.GateAt(found.path)
}
