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

// record lists the files that split wrote: a header line, then one name to a line, sorted. In version 2 each
// line is a YAML comment, because tools such as Helm read every file of a folder. Users commit the record, so
// every later release must read both versions.
type record struct {
	version int // 0 if there is no record
	names   []string
}

const (
	recordName    = ".yamlsplit"
	recordHeader  = "yamlsplit record "
	recordVersion = 2
	comment       = "# "
)

func (r record) lists(name string) bool {
	_, found := slices.BinarySearch(r.names, name)
	return found
}

func recordFile(names []string) *File {
	var text strings.Builder
	fmt.Fprintf(&text, "%s%s%d\n", comment, recordHeader, recordVersion)
	for _, name := range slices.Sorted(slices.Values(names)) {
		// Helm would run "{{" as a template, even in a comment. No name has a quote or a backslash of its own.
		if strings.Contains(name, "{{") {
			name = `"` + strings.ReplaceAll(name, "{", `\x7b`) + `"`
		}
		text.WriteString(comment + name + "\n")
	}
	return &File{Name: recordName, Parts: []*io.SectionReader{Text(text.String())}}
}

// parseRecord allows for what git and editors do: CRLF, a byte order mark, blank
// lines, and the disorder of a merge, which may also mix the two versions' lines.
func parseRecord(text string) (record, error) {
	const startAgain = "fix it, or delete the record and run split with --force"
	lines := strings.Split(strings.ReplaceAll(strings.TrimPrefix(text, split.BOM), "\r\n", "\n"), "\n")
	if i := slices.IndexFunc(lines, isConflictMarker); i >= 0 {
		return record{}, fmt.Errorf(
			"line %d is part of a merge conflict: keep the names of both sides, and delete git's markers", i+1)
	}
	digits, hasHeader := strings.CutPrefix(strings.TrimPrefix(lines[0], comment), recordHeader)
	version, _ := strconv.Atoi(strings.TrimSpace(digits))
	if !hasHeader || version < 1 {
		return record{}, fmt.Errorf(`line 1 should be "%s%s%d": %s`, comment, recordHeader, recordVersion, startAgain)
	}
	if version > recordVersion {
		return record{}, errors.New("a later release wrote it: upgrade yamlsplit")
	}
	var names []string
	for i, name := range lines[1:] {
		if name == "" {
			continue
		}
		if version > 1 {
			name = uncommented(name)
		}
		if !isWritten(name) {
			return record{}, fmt.Errorf("line %d is no name that split writes: %s", i+2, startAgain)
		}
		names = append(names, name)
	}
	slices.Sort(names)
	return record{version, slices.Compact(names)}, nil
}

func isConflictMarker(line string) bool {
	return strings.HasPrefix(line, "<<<<<<<") || line == "======="
}

func uncommented(line string) string {
	name := strings.TrimPrefix(line, comment)
	if unquoted, err := strconv.Unquote(name); err == nil && name[0] == '"' {
		return unquoted
	}
	return name
}

// isWritten reports whether split could have written a file of this name.
func isWritten(name string) bool {
	return fs.ValidPath(name) && !slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool {
		return naming.Portable(part) != part
	})
}
