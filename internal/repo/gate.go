package repo

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"yamlsplit/internal/problem"
)

// Gate is the part of the disk that the files of a checkout may lead to. CI checks strangers' pull requests, so a
// checkout must not be able to make a run read anything else. It is safe for concurrent use.
type Gate struct {
	disk  *disk
	tops  []string
	inGit bool
}

// ErrOutside is returned for a path beyond a Gate, whether or not it exists.
var ErrOutside = errors.New("it is outside the repository")

// GateAt returns the gate for the files of a folder. In git, that is their repository, less .git. Outside
// git, it is the working folder and the paths that the user named.
func (t *Tree) GateAt(folder string) Gate {
	if root := t.folder(folder).root(); root != nil {
		if root.gate.tops == nil {
			root.gate = Gate{disk: t.disk, tops: []string{t.superproject(root).path}, inGit: true}
		}
		return root.gate
	}
	return t.outsideGit
}

// superproject returns the outermost repository of which one is a submodule, or else that one.
func (t *Tree) superproject(root *folder) *folder {
	if above := t.folderOf(root.path).root(); above != nil && above != root {
		if outer := t.superproject(above); Holds(filepath.Join(outer.gitFolder(), "modules"), root.gitFolder()) {
			return outer
		}
	}
	return root
}

// With returns the gate with one more folder, if it is outside git. There, kustomize's own rule holds too: a
// kustomization may list any other, and may read the files in and below its folder.
func (g Gate) With(folder string) Gate {
	if !g.inGit && !g.allows(folder) {
		g.tops = append(slices.Clip(g.tops), folder)
	}
	return g
}

func (g Gate) allows(target string) bool {
	isGitFolder := func(name string) bool { return strings.EqualFold(name, ".git") }
	return slices.ContainsFunc(g.tops, func(top string) bool {
		relative, isBelow := below(top, target)
		return isBelow && !slices.ContainsFunc(strings.Split(relative, "/"), isGitFolder)
	})
}

// Follow returns a path as an absolute one, with its links resolved. Its error is ErrOutside, or why it leads nowhere.
func (g Gate) Follow(path string) (target string, err error) {
	path = absolute(path)
	target, err = g.disk.evalSymlinks(path)
	if err != nil {
		if _, err := g.disk.stat(path); err == nil { // the system follows it, and we cannot tell where to
			return "", ErrOutside
		}
		target = g.disk.realPath(path)
	}
	if !g.allows(target) {
		return "", ErrOutside
	}
	return target, problem.Cause(err)
}

// IsFolder reports whether a path that Follow has returned is a folder.
func (g Gate) IsFolder(target string) bool { return g.disk.isFolder(target) }

// ReadUpTo returns the text of a regular file of at most some bytes.
func (g Gate) ReadUpTo(path string, limit int) ([]byte, error) {
	target, err := g.Follow(path)
	if err != nil {
		return nil, err
	}
	return g.disk.readRegular(target, limit)
}

// readRegular never opens a pipe, which could block.
func (d *disk) readRegular(path string, limit int) ([]byte, error) {
	info, err := d.stat(path)
	switch {
	case err != nil:
		return nil, problem.Cause(err)
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	case info.Size() > int64(limit):
		return nil, errors.New("it is over the limit of " + problem.Size(limit))
	}
	text, err := d.readFile(path)
	return text, problem.Cause(err)
}

// IsLink reports whether a path's last part is a link.
func (t *Tree) IsLink(path string) bool {
	if entry := t.listed(path); entry != nil {
		return entry.Type() == fs.ModeSymlink
	}
	info, err := t.disk.lstat(path)
	return err == nil && info.Mode()&fs.ModeSymlink != 0
}

// LeadsOut reports whether a path that the user gave passes through a link by which a checkout leaves its repository.
// A link that git ignores, such as Bazel's or Nix's, is the user's own.
func (t *Tree) LeadsOut(path string) bool {
	if above, _ := filepath.Split(strings.TrimRight(path, `/\`)); above != "" && above != path {
		if t.LeadsOut(cmp.Or(strings.TrimRight(above, `/\`), above)) {
			return true
		}
	}
	if !t.IsLink(path) {
		return false
	}
	gate := t.GateAt(filepath.Dir(t.Resolve(path)))
	_, err := gate.Follow(path)
	return gate.inGit && errors.Is(err, ErrOutside) && !t.IsIgnored(path)
}

// FollowToKustomization is Follow for a folder that a kustomization lists. Outside git, that may be any with one.
func (g Gate) FollowToKustomization(folder string) (target string, err error) {
	target = g.disk.realPath(folder)
	has := func(name string) bool { return g.disk.isFile(filepath.Join(target, name)) }
	if slices.ContainsFunc(KustomizationNames, has) {
		g = g.With(target)
	}
	return g.Follow(folder)
}

// IsWithinGate reports whether a file, which may be a link, stays within the gate of its folder.
func (t *Tree) IsWithinGate(file string) bool {
	if entry := t.listed(file); entry != nil && entry.Type().IsRegular() && t.Resolve(file) == file {
		return t.GateAt(filepath.Dir(file)).With(filepath.Dir(file)).allows(file)
	}
	_, err := t.GateAt(filepath.Dir(file)).With(filepath.Dir(file)).Follow(file)
	return !errors.Is(err, ErrOutside)
}
