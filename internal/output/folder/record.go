package folder

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"yamlsplit/internal/naming"
	"yamlsplit/internal/split"
)

// The record lists the files that split wrote: a header line, then one name to
// a line, sorted. Users commit it, so every later release must read this version.
const (
	recordName    = ".yamlsplit"
	recordHeader  = "yamlsplit record "
	recordVersion = 1
)

func recordFile(names []string) *File {
	lines := slices.Concat([]string{recordHeader + strconv.Itoa(recordVersion)}, slices.Sorted(slices.Values(names)))
	return &File{Name: recordName, Parts: []*io.SectionReader{Text(strings.Join(lines, "\n") + "\n")}}
}

// parseRecord returns the sorted names. It allows for what git and editors do:
// CRLF, a byte order mark, blank lines, and the disorder of a merge.
func parseRecord(text string) ([]string, error) {
	lines := strings.Split(strings.ReplaceAll(strings.TrimPrefix(text, split.BOM), "\r\n", "\n"), "\n")
	if i := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, "<<<<<<<") || line == "=======" }); i >= 0 {
		return nil, fmt.Errorf("line %d is part of a merge conflict: keep the names of both sides, and delete git's markers", i+1)
	}
	const startAgain = "mend it, or delete the record and run split with --force"
	digits, hasHeader := strings.CutPrefix(lines[0], recordHeader)
	switch version, _ := strconv.Atoi(strings.TrimSpace(digits)); {
	case !hasHeader || version < 1:
		return nil, fmt.Errorf(`line 1 should be "%s%d": %s`, recordHeader, recordVersion, startAgain)
	case version > recordVersion:
		return nil, errors.New("a later release wrote it: upgrade yamlsplit")
	}
	var names []string
	for i, name := range lines[1:] {
		if name == "" {
			continue
		}
		if !fs.ValidPath(name) || slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool { return naming.Portable(part) != part }) {
			return nil, fmt.Errorf("line %d is no name that split writes: %s", i+2, startAgain)
		}
		names = append(names, name)
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}
