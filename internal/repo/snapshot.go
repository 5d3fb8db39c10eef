package repo

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"yamlsplit/internal/discover"
	"yamlsplit/internal/problem"
)

// Snapshot is an earlier state of a checkout: a commit, or a copy in another folder.
type Snapshot struct {
	top  string
	load func() error // sets each path that differs

	disk    *disk
	size    int // of the texts that differ
	lacking []string
}

// Open returns a tree with the snapshot's files, in the checkout's place. It may be called on any goroutine.
// What git ignores is as in the checkout.
func (s *Snapshot) Open(finder *discover.Finder, ignored Globs) (*Tree, error) {
	s.disk = newDisk()
	if err := s.load(); err != nil {
		return nil, err
	}
	s.disk.settleFolders(s.top)
	t := New(finder, ignored)
	t.disk = s.disk
	t.outsideGit.disk = s.disk
	t.lackingSubmodules = s.lacking
	return t, nil
}

// set keeps the checkout's .gitignore files, so that a file which is private there stays so.
func (s *Snapshot) set(path string, o overlay) {
	if filepath.Base(path) != ".gitignore" {
		s.disk.set(path, o)
	}
}

// mostChanged bounds the bytes of the files that differ.
const mostChanged = 1 << 30

var errTooMuchChanged = errors.New("the files that differ are over the limit of " + problem.Size(mostChanged))

// setText takes a file or a link, unless the checkout has the same.
func (s *Snapshot) setText(path string, text []byte, mode fs.FileMode) {
	own, err := realDisk.readRegular(path, len(text))
	if mode == fs.ModeSymlink {
		var target string
		target, err = os.Readlink(path)
		own = []byte(filepath.ToSlash(target))
	}
	info, _ := os.Lstat(path)
	isThroughLink := realPath(filepath.Dir(path)) != filepath.Dir(path)
	if err != nil || info.Mode().Type() != mode || isThroughLink || !bytes.Equal(own, text) {
		s.size += len(text)
		s.set(path, overlay{text: text, mode: mode})
	}
}

// CopyIn returns a folder as an earlier state of the one that the user named, or else of the working folder.
// It returns nil unless that has one of the inputs under the same path.
func (t *Tree) CopyIn(folder string, inputs []string) *Snapshot {
	folder = realPath(folder)
	for _, top := range slices.Concat(t.walked, []string{t.working}) {
		isCopied := func(file string) bool {
			relative, isBelow := below(top, file)
			return isBelow && t.IsFile(filepath.Join(folder, relative))
		}
		isOutside := func(file string) bool { return !Holds(top, file) }
		if slices.ContainsFunc(inputs, isCopied) && !slices.ContainsFunc(inputs, isOutside) {
			s := &Snapshot{top: top}
			own := append(t.ListAll(top), inputs...)
			s.load = func() error { return s.addCopy(folder, own) }
			return s
		}
	}
	return nil
}

// addCopy takes the checkout's own files too, which are absent unless the copy has them.
func (s *Snapshot) addCopy(folder string, own []string) error {
	isCopied := map[string]bool{}
	for _, file := range New(nil, nil).ListAll(folder) {
		relative, _ := below(folder, file)
		path := filepath.Join(s.top, relative)
		isCopied[path] = true
		if target, err := os.Readlink(file); err == nil {
			s.setText(path, []byte(filepath.ToSlash(target)), fs.ModeSymlink)
			continue
		}
		text, err := realDisk.readRegular(file, mostChanged-s.size)
		if err != nil {
			return &fs.PathError{Op: "read", Path: file, Err: err}
		}
		s.setText(path, text, 0)
	}
	for _, path := range own {
		if !isCopied[path] {
			s.set(path, overlay{isAbsent: true})
		}
	}
	return nil
}

// IsSnapshot reports whether Open made the tree.
func (t *Tree) IsSnapshot() bool { return t.disk != nil }

// Differs reports whether a path may hold something else in this tree than in the checkout.
// It is safe for concurrent use.
func (t *Tree) Differs(path string) bool { return t.disk.differs(path) }

// Removed returns the files of a snapshot's tree that the checkout lacks, and that a walk would read.
func (t *Tree) Removed() (files []string) {
	for path, o := range t.disk.overlays {
		if _, err := os.Lstat(path); err != nil && !o.isAbsent && o.mode.IsRegular() {
			files = append(files, t.Shown(path))
		}
	}
	slices.Sort(files)
	return t.wanted(files)
}

// LackingSubmodules returns those that are empty in a snapshot's tree, since their earlier commit is not here.
func (t *Tree) LackingSubmodules() []string { return t.lackingSubmodules }
