package folder

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"yamlsplit/internal/naming"
	"yamlsplit/internal/problem"
)

// plan is all that an update will do. Making it only reads.
type plan struct {
	Target
	Changes
	root   *os.Root // nil until the folder exists
	inputs map[stamp][]fs.FileInfo

	record    fs.FileInfo // nil if there is none
	recorded  []string
	spellings map[string][]string // the recorded names, by folded name
	claimed   map[string]bool     // the recorded names that are still produced

	writes  []write
	protect []string // unchanged private files that others can read
	foreign []string
	kept    []string // the names for the new record
}

type write struct {
	*File
	old fs.FileInfo // nil for a new file
}

// stamp narrows the search for an input among thousands.
type stamp struct{ size, time int64 }

func stampOf(info fs.FileInfo) stamp { return stamp{info.Size(), info.ModTime().UnixNano()} }

func (p *plan) isInput(info fs.FileInfo) bool {
	return slices.ContainsFunc(p.inputs[stampOf(info)], func(input fs.FileInfo) bool { return os.SameFile(input, info) })
}

// shown returns a name as the user would type it.
func (p *plan) shown(name string) string { return filepath.Join(p.Dir, name) }

func (p *plan) make(files []File) error {
	p.inputs, p.spellings, p.claimed = map[stamp][]fs.FileInfo{}, map[string][]string{}, map[string]bool{}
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
	if n := len(p.foreign); n > 0 {
		which := p.shown(p.foreign[0])
		if n > 1 {
			which += " and " + problem.Count(n-1, "other file")
		}
		return fmt.Errorf("split did not write %s, and would change the content; --force overwrites", which)
	}
	return p.addStale()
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

var errInTheWay = errors.New("move it out of the way")

// stat returns the regular file at name, or nil if there is nothing. Whatever
// else stands at name or above it, a link above all, is errInTheWay.
func (p *plan) stat(name string) (info fs.FileInfo, err error) {
	if p.root == nil {
		return nil, nil
	}
	at := ""
	for part := range strings.SplitSeq(name, "/") {
		at = path.Join(at, part)
		switch info, err = p.root.Lstat(at); {
		case errors.Is(err, fs.ErrNotExist):
			return nil, nil
		case err != nil:
			return nil, p.failed("read", at, err)
		case info.Mode()&fs.ModeSymlink != 0:
			return nil, fmt.Errorf("%s is a symbolic link, and split does not write through links; %w", p.shown(at), errInTheWay)
		case at != name && !info.IsDir():
			return nil, fmt.Errorf("%s is not a folder; %w", p.shown(at), errInTheWay)
		case at == name && !info.Mode().IsRegular():
			return nil, fmt.Errorf("%s is not a file; %w", p.shown(at), errInTheWay)
		}
	}
	return info, nil
}

// failed names the file that the user knows, in place of a temporary one.
func (p *plan) failed(verb, name string, err error) error {
	if cause := errors.Unwrap(err); cause != nil {
		err = cause
	}
	return fmt.Errorf("cannot %s %s: %w", verb, p.shown(name), err)
}

func (p *plan) readRecord() (err error) {
	if p.record, err = p.stat(recordName); p.record == nil {
		return err
	}
	text, err := p.root.ReadFile(recordName)
	if err != nil {
		return p.failed("read", recordName, err)
	}
	if p.recorded, err = parseRecord(string(text)); err != nil {
		return fmt.Errorf("cannot use the record %s: %w", p.shown(recordName), err)
	}
	for _, name := range p.recorded {
		folded := naming.Fold(name)
		p.spellings[folded] = append(p.spellings[folded], name)
	}
	return nil
}

// claim reports whether an existing file is in the record, perhaps under
// another spelling that this file system takes for the same.
func (p *plan) claim(name string, info fs.FileInfo) (recorded bool) {
	for _, spelling := range p.spellings[naming.Fold(name)] {
		same := spelling == name
		if !same {
			other, _ := p.stat(spelling)
			same = other != nil && os.SameFile(info, other)
		}
		p.claimed[spelling], recorded = p.claimed[spelling] || same, recorded || same
	}
	return recorded
}

func (p *plan) addFile(f *File) error {
	old, err := p.stat(f.Name)
	if err != nil {
		return err
	}
	if old != nil {
		recorded, isInput := p.claim(f.Name, old), p.isInput(old)
		switch same, err := p.holds(f, old); {
		case err != nil:
			return p.failed("read", f.Name, err)
		case same:
			p.Unchanged++
			if recorded || !isInput {
				p.kept = append(p.kept, f.Name)
			}
			if f.Private && !isInput && old.Mode().Perm() != privateMode {
				p.protect = append(p.protect, f.Name)
			}
			return nil
		case isInput:
			return fmt.Errorf("%s is an input, so split will not overwrite it; choose another output folder", p.shown(f.Name))
		case !recorded && !p.Force:
			p.foreign = append(p.foreign, f.Name)
		}
	}
	p.writes, p.Written, p.kept = append(p.writes, write{f, old}), append(p.Written, f.Name), append(p.kept, f.Name)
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
	content, block := f.content(), min(old.Size(), 32<<10)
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
	for _, name := range p.recorded {
		if p.claimed[name] {
			continue
		}
		switch info, err := p.stat(name); {
		case err != nil && !errors.Is(err, errInTheWay):
			return err
		case info == nil:
		case p.Prune && !p.isInput(info):
			p.Removed = append(p.Removed, name)
		default:
			p.Stale++
			p.kept = append(p.kept, name)
		}
	}
	return nil
}
