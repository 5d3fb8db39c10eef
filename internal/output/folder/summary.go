package folder

import (
	"cmp"
	"fmt"
	"path/filepath"

	"yamlsplit/internal/problem"
)

// Summary tells the user about an update in one line. For a dry run, a line for each change comes first.
func (t Target) Summary(c Changes) (lines []string) {
	written, removed, end := "written", "removed", ""
	if t.DryRun {
		written, removed, end = "to write", "to remove", " (dry run)"
		for _, name := range c.Written {
			lines = append(lines, "would write "+filepath.Join(t.Dir, name))
		}
		for _, name := range c.Removed {
			lines = append(lines, "would remove "+filepath.Join(t.Dir, name))
		}
	}
	line := fmt.Sprintf("%s: %s %s", cmp.Or(t.Dir, "stdout"), problem.Count(len(c.Written), "file"), written)
	if c.Unchanged > 0 {
		line += fmt.Sprintf(", %d unchanged", c.Unchanged)
	}
	if len(c.Removed) > 0 {
		line += fmt.Sprintf(", %d %s", len(c.Removed), removed)
	}
	if c.Stale > 0 {
		line += fmt.Sprintf(", %d stale", c.Stale)
		if !t.Prune {
			line += " (--prune removes them)"
		}
	}
	return append(lines, line+end)
}
