package folder

import (
	"io/fs"
	"path"
	"slices"
	"strings"
)

// isTemporary reports whether a file has the name of a staged one: ".yamlsplit-HEX-NUMBER".
func isTemporary(base string) bool {
	rest, isOurs := strings.CutPrefix(base, recordName+"-")
	run, number, _ := strings.Cut(rest, "-")
	return isOurs && run != "" && number != "" &&
		strings.Trim(run, "0123456789abcdef") == "" && strings.Trim(number, "0123456789") == ""
}

// clearLeftovers removes the files that a killed run had staged. The folder may be the top of a large tree,
// so it looks only where such a run can have written: in and above the folders of the names that it knew.
// If those were not all in the record, the first file that it staged, at the top, was a record of them.
func (p *plan) clearLeftovers() {
	names := slices.Concat(p.record.names, p.kept)
	atTop := p.leftoversIn(".")
	for _, name := range atTop {
		text, _ := p.root.ReadFile(name)
		staged, _ := parseRecord(string(text)) // most are not records
		names = append(names, staged.names...)
	}
	var leftovers []string
	seen := map[string]bool{".": true}
	for _, name := range names {
		for dir := path.Dir(name); !seen[dir]; dir = path.Dir(dir) {
			seen[dir] = true
			leftovers = append(leftovers, p.leftoversIn(dir)...)
		}
	}
	for _, name := range append(leftovers, atTop...) {
		_ = p.remove(name) // one that stays does no harm
	}
}

func (d *disk) leftoversIn(dir string) (names []string) {
	if _, err := d.stat(path.Join(dir, recordName)); err != nil {
		return nil // not a folder, or reached through a link
	}
	entries, _ := fs.ReadDir(d.root.FS(), dir)
	for _, entry := range entries {
		if isTemporary(entry.Name()) && entry.Type().IsRegular() {
			names = append(names, path.Join(dir, entry.Name()))
		}
	}
	return names
}
