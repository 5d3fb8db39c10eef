package location

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// disk is the store of local files.
type disk struct {
	allow func(path string) error // may be nil
}

func (d disk) refusal(path string) error {
	if d.allow == nil {
		return nil
	}
	return d.allow(path)
}

// checkPath refuses a folder that is not there, in which every kind would pass with no schema.
func checkPath(p pattern) error {
	path, varies := p.fixedStart()
	if varies {
		path = filepath.Dir(path)
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return fmt.Errorf("%s: %w", path, errors.Unwrap(err))
	case varies && !info.IsDir():
		return fmt.Errorf("%s is not a folder; give a file of CRDs with --crds", path)
	}
	return nil
}

func (disk) show(name string) string { return filepath.Clean(name) }

func (d disk) read(name string, accept func([]byte) error) error {
	if err := d.refusal(name); err != nil {
		return err
	}
	if info, err := os.Stat(name); err != nil {
		return errors.Unwrap(err)
	} else if !info.Mode().IsRegular() {
		return errors.New("it is not a regular file")
	}
	file, err := os.Open(name)
	if err != nil {
		return errors.Unwrap(err)
	}
	defer file.Close()
	text, err := readAll(file)
	if err != nil {
		return err
	}
	return accept(text)
}

func (d disk) matches(name string) (found []string) {
	before, after, hasWildcard := strings.Cut(name, wildcard)
	if !hasWildcard {
		return nil
	}
	folder, prefix := filepath.Split(before)
	suffix, _, _ := strings.Cut(filepath.ToSlash(after), "/")
	entries, _ := os.ReadDir(filepath.Clean(folder)) // a folder that is not there has no matches
	for _, entry := range entries {
		rest, hasPrefix := strings.CutPrefix(entry.Name(), prefix)
		match, hasSuffix := strings.CutSuffix(rest, suffix)
		if !hasPrefix || !hasSuffix {
			continue
		}
		if _, err := os.Stat(before + match + after); err == nil && d.refusal(before+match+after) == nil {
			found = append(found, match)
		}
	}
	return found
}
