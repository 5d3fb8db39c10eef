package folder

import (
	"cmp"
	"fmt"
	"path/filepath"

	"yamlsplit/internal/problem"
)

// Summary tells the user about an update in one line. For a dry run, a line for each change comes first.
func (t Target) Summary(c Changes) (lines []string) {
	written, replaced, removed, end := "written", "replaced", "removed", ""
	if t.DryRun {
		written, replaced, removed, end = "to write", "to replace", "to remove", " (dry run)"
		list := func(verb string, names []string) {
			for _, name := range names {
				lines = append(lines, "would "+verb+" "+filepath.Join(t.Dir, name))
			}
		}
		list("write", c.Added)
		list("replace", c.Replaced)
		list("remove", c.Removed)
	}
	files := problem.Count(len(c.Added)+len(c.Replaced), "file")
	line := fmt.Sprintf("%s: %s %s", cmp.Or(t.Dir, "stdout"), files, written)
	if len(c.Replaced) > 0 {
		line += fmt.Sprintf(" (%d new, %d %s)", len(c.Added), len(c.Replaced), replaced)
	}
	if c.Unchanged > 0 {
		line += fmt.Sprintf(", %d unchanged", c.Unchanged)
	}
	if len(c.Removed) > 0 {
		line += fmt.Sprintf(", %d %s", len(c.Removed), removed)
	}
	if c.Unbuilt > 0 {
		line += fmt.Sprintf(", %d kept of what was not built", c.Unbuilt)
	}
	if c.Stale > 0 {
		line += fmt.Sprintf(", %d stale", c.Stale)
		if !t.Prune {
			line += " (--prune removes them)"
		}
	}
	return append(lines, line+end)
}
