package helm

import (
	"bytes"
	"cmp"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"yamlsplit/internal/problem"
	"yamlsplit/internal/repo"
)

// Helm is given a copy of a chart. It follows every link, and lets a template read any file in the chart's folder,
// so only a copy keeps it within the gate. The copy also takes the local dependencies, with no write to the checkout.

// contents is what the copy of a chart has.
type contents struct {
	files []copiedFile
	size  int64
	// outside is a link or a dependency that leads beyond the gate. The chart is then not rendered.
	outside string
	// withheld has the names of what git ignores. A template could print any of it, in any form.
	withheld []string
	// unpulled has the dependencies that could not be pulled.
	unpulled []dependency
	// refersOut is what hasRemoteSchema has found, if it was asked.
	refersOut *bool
}

type copiedFile struct {
	name     string // in the copy, with forward slashes
	target   string // on disk, with its links resolved
	gate     repo.Gate
	isPulled bool
}

func (f copiedFile) read() ([]byte, error) { return f.gate.ReadUpTo(f.target, largestChart) }

// These bound a chart. Helm itself refuses an archive of more than 100 MiB. Links can make folders endless.
const (
	largestChart = 100 << 20
	mostFiles    = 50_000
	mostDepth    = 40
)

var errLargeChart = errors.New("it is over the limit of " + problem.Size(largestChart) + " or 50,000 files")

func (c *contents) isTooLarge() bool { return c.size > largestChart || len(c.files) > mostFiles }

// contents lists the chart's files, the first time.
func (c *Chart) contents() *contents {
	if c.listed == nil {
		c.listed = &contents{}
		c.listed.addChart(c, "")
	}
	return c.listed
}

func (c *contents) addChart(chart *Chart, prefix string) {
	c.addFolder(chart, chart.Folder, prefix, "")
	for name, local := range chart.localCharts() {
		if local == nil {
			c.outside = chart.metadata.start.File
		} else if strings.Count(prefix, "/") < mostDepth && !c.isTooLarge() {
			c.addChart(local, path.Join(prefix, "charts", name))
		}
	}
	isAdded := map[*Chart]bool{} // aliases share a chart
	for _, each := range chart.pulled {
		name := cmp.Or(each.entry.Get("alias"), each.entry.Get("name")).Text()
		if each.Chart == nil {
			c.unpulled = append(c.unpulled, each)
		} else if !isAdded[each.Chart] && filepath.IsLocal(name) {
			isAdded[each.Chart] = true
			c.addChart(each.Chart, path.Join(prefix, "charts", name))
		}
	}
}

func (c *contents) addFolder(chart *Chart, folder, prefix, inChart string) {
	entries, _ := chart.tree.ReadDir(folder) // Helm says what is missing
	for _, entry := range entries {
		own, name := filepath.Join(folder, entry.Name()), path.Join(inChart, entry.Name())
		if entry.Name() == ".git" {
			continue
		}
		if chart.isPrivate(own) {
			c.withheld = append(c.withheld, name)
			continue
		}
		target, err := chart.gate.Follow(own)
		if errors.Is(err, repo.ErrOutside) {
			c.outside = own
		}
		info, statError := chart.tree.Stat(target)
		switch {
		case err != nil || statError != nil || c.isTooLarge():
		case target != own && chart.isPrivate(target):
			c.withheld = append(c.withheld, name)
		case info.IsDir() && strings.Count(name, "/") < mostDepth:
			c.size += 4 << 10
			c.addFolder(chart, target, prefix, name)
		case info.Mode().IsRegular():
			c.size += info.Size()
			c.files = append(c.files, copiedFile{path.Join(prefix, name), target, chart.gate, chart.IsPulled()})
		}
	}
}

// isPrivate reports whether git ignores a path that is no part of a chart which a tool has fetched or made.
func (c *Chart) isPrivate(path string) bool {
	if !c.tree.IsIgnored(path) {
		return false
	}
	for above := path; repo.Holds(c.Folder, above); above = filepath.Dir(above) {
		if c.tree.IsChart(above) && c.tree.IsIgnored(above) {
			return false
		}
	}
	name, isInCharts := filepath.Base(path), filepath.Base(filepath.Dir(path)) == "charts"
	isDependency := isInCharts && filepath.Ext(name) == ".tgz" || name == "charts" && c.tree.IsFolder(path)
	return !repo.Holds(c.Folder, path) || !isDependency && name != "Chart.yaml" && name != "Chart.lock"
}

// lacking returns a file that was withheld and that the chart seems to need, or "".
func (c *Chart) lacking() string {
	for _, name := range c.contents().withheld {
		first, _, _ := strings.Cut(name, "/")
		isRead := func(text []byte) bool {
			return bytes.Contains(text, []byte(`"`+first)) || bytes.Contains(text, []byte(path.Base(name)))
		}
		isTemplate := first == "templates" && !strings.HasPrefix(path.Base(name), ".")
		if name == "values.yaml" || isTemplate || slices.ContainsFunc(c.TemplatesWith([]string{".Files"}), isRead) {
			return name
		}
	}
	return ""
}

// copyTo writes the files into a folder. Some may have other text in the copy.
func (c *contents) copyTo(folder string, replaced map[string][]byte) error {
	for _, file := range c.files {
		text, isReplaced := replaced[file.name]
		if !isReplaced {
			var err error
			if text, err = file.read(); err != nil {
				return err
			}
		}
		copied := filepath.Join(folder, filepath.FromSlash(file.name))
		if err := errors.Join(os.MkdirAll(filepath.Dir(copied), 0o700), os.WriteFile(copied, text, 0o600)); err != nil {
			return err
		}
	}
	return nil
}
