package folder

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"yamlsplit/internal/naming"
)

// plan is all that an update will do. Making it only reads.
type plan struct {
	Target
	Changes
	disk
	inputs map[stamp][]fs.FileInfo

	record     record
	recordInfo fs.FileInfo         // nil if there is no record
	spellings  map[string][]string // the recorded names, by folded name
	claimed    map[string]bool     // the recorded names that are still produced

	writes  []write
	protect []existing // unchanged private files that others can read
	pruned  []existing
	stale   []existing // no longer produced, and kept
	foreign []string   // to be replaced, though split did not write them
	kept    []string   // the names for the new record
}

type existing struct {
	name string
	info fs.FileInfo
}

type write struct {
	*File
	old fs.FileInfo // nil for a new file
	// blocker is a stale file, or a folder of them, that must be pruned to make way for this file.
	blocker string
}

// stamp narrows the search for an input among thousands.
type stamp struct{ size, time int64 }

func stampOf(info fs.FileInfo) stamp { return stamp{info.Size(), info.ModTime().UnixNano()} }

func (p *plan) isInput(info fs.FileInfo) bool {
	return slices.ContainsFunc(p.inputs[stampOf(info)], func(input fs.FileInfo) bool {
		return os.SameFile(input, info)
	})
}

func (p *plan) make(files []File) error {
	p.inputs = map[stamp][]fs.FileInfo{}
	for _, input := range p.Inputs {
		p.inputs[stampOf(input)] = append(p.inputs[stampOf(input)], input)
	}
	slices.SortFunc(files, func(a, b File) int { return strings.Compare(a.Name, b.Name) })
	if err := checkNames(files); err != nil {
		return err
	}
	if err := p.readRecord(); err != nil {
		return err
	}
	for i := range files {
		if err := p.addFile(&files[i]); err != nil {
			return err
		}
	}
	if err := p.addStale(); err != nil {
		return err
	}
	if !p.Force {
		if err := p.refuseLoss(files); err != nil {
			return err
		}
	}
	return p.checkPermissions()
}

// checkNames refuses a name that is wanted twice, or for both a file and a folder.
func checkNames(files []File) error {
	taken := make(map[string]bool, len(files))
	for _, f := range files {
		folded := naming.Fold(f.Name)
		if taken[folded] {
			return fmt.Errorf("two files would be named %s; change --template", f.Name)
		}
		taken[folded] = true
	}
	for _, f := range files {
		for dir := path.Dir(f.Name); dir != "."; dir = path.Dir(dir) {
			if taken[naming.Fold(dir)] {
				return fmt.Errorf("%s would be both a file and a folder; change --template", dir)
			}
		}
	}
	return nil
}

func (p *plan) readRecord() (err error) {
	p.recordInfo, err = p.stat(recordName)
	if p.recordInfo == nil {
		return err
	}
	text, err := p.root.ReadFile(recordName)
	if err != nil {
		return p.failed("read", recordName, err)
	}
	p.record, err = parseRecord(string(text))
	if err != nil {
		return fmt.Errorf("cannot use the record %s: %w", p.shown(recordName), err)
	}
	p.spellings = make(map[string][]string, len(p.record.names))
	p.claimed = make(map[string]bool, len(p.record.names))
	for _, name := range p.record.names {
		folded := naming.Fold(name)
		p.spellings[folded] = append(p.spellings[folded], name)
	}
	return nil
}

// recordedAs returns the names under which an existing file is in the record:
// its own, and other spellings that this file system takes for the same.
func (p *plan) recordedAs(name string, info fs.FileInfo) (names []string) {
	for _, spelling := range p.spellings[naming.Fold(name)] {
		if spelling == name {
			names = append(names, spelling)
		} else if other, _ := p.stat(spelling); other != nil && os.SameFile(info, other) {
			names = append(names, spelling)
		}
	}
	return names
}

func (p *plan) addFile(f *File) error {
	old, err := p.stat(f.Name)
	w := write{File: f, old: old}
	if o, ok := errors.AsType[*obstacle](err); ok && p.isOwn(o.name) {
		if !p.Prune {
			return fmt.Errorf("%s is left from an earlier run, and must become a %s; --prune allows that",
				o.shown, o.needed)
		}
		w.blocker = o.name
	} else if err != nil {
		return err
	}
	if old != nil {
		return p.addExisting(w)
	}
	p.writes = append(p.writes, w)
	p.Added = append(p.Added, f.Name)
	p.kept = append(p.kept, f.Name)
	return nil
}

// isOwn reports whether name is a recorded file, or a folder that holds those and nothing else.
func (p *plan) isOwn(name string) bool {
	info, err := p.root.Lstat(name)
	if err != nil {
		return false
	}
	if !info.IsDir() {
		isListed := len(p.recordedAs(name, info)) > 0 || isTemporary(path.Base(name))
		return isListed && info.Mode().IsRegular() && !p.isInput(info)
	}
	entries, err := fs.ReadDir(p.root.FS(), name)
	return err == nil && len(entries) > 0 && !slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		return !p.isOwn(path.Join(name, entry.Name()))
	})
}

func (p *plan) addExisting(w write) error {
	spellings := p.recordedAs(w.Name, w.old)
	for _, spelling := range spellings {
		p.claimed[spelling] = true
	}
	recorded := len(spellings) > 0
	isInput := p.isInput(w.old)
	same, err := p.holds(w.File, w.old)
	switch {
	case err != nil:
		return p.failed("read", w.Name, err)
	case same:
		p.Unchanged++
		if recorded || !isInput {
			p.kept = append(p.kept, w.Name)
		}
		if w.Private && !isInput && w.old.Mode().Perm() != privateMode {
			p.protect = append(p.protect, existing{w.Name, w.old})
		}
		return nil
	case isInput:
		return fmt.Errorf("%s is an input, so split will not overwrite it; choose another output folder",
			p.shown(w.Name))
	case !recorded:
		p.foreign = append(p.foreign, w.Name)
	}
	p.writes = append(p.writes, w)
	p.Replaced = append(p.Replaced, w.Name)
	p.kept = append(p.kept, w.Name)
	return nil
}

// holds reports whether the file on disk already has f's content.
func (p *plan) holds(f *File, old fs.FileInfo) (bool, error) {
	if old.Size() != f.size() {
		return false, nil
	}
	file, err := p.root.Open(f.Name)
	if err != nil {
		return false, err
	}
	defer file.Close()
	content := f.content()
	block := min(old.Size(), 32<<10)
	want, got := make([]byte, block), make([]byte, block)
	for left := old.Size(); left > 0; left -= block {
		n := min(left, block)
		if _, err := io.ReadFull(content, want[:n]); err != nil {
			return false, err
		}
		if _, err := io.ReadFull(file, got[:n]); err != nil || !bytes.Equal(want[:n], got[:n]) {
			return false, err
		}
	}
	return true, nil
}

// addStale deals with the recorded files that are no longer produced. One that
// is gone, or has been replaced by a link or a folder, leaves the record.
func (p *plan) addStale() error {
	for _, name := range p.record.names {
		if p.claimed[name] {
			continue
		}
		info, err := p.stat(name)
		_, isObstacle := errors.AsType[*obstacle](err)
		switch {
		case err != nil && !isObstacle:
			return err
		case info == nil:
		case p.Keeps != nil && p.Keeps(name):
			p.stale = append(p.stale, existing{name, info})
			p.Unbuilt++
			p.kept = append(p.kept, name)
		case p.Prune && !p.isInput(info):
			p.pruned = append(p.pruned, existing{name, info})
			p.Removed = append(p.Removed, name)
		default:
			p.stale = append(p.stale, existing{name, info})
			p.Stale++
			p.kept = append(p.kept, name)
		}
	}
	return nil
}
