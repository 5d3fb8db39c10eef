package helm

import (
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
	// refersOut is what hasRemoteSchema has found, if it was asked.
	refersOut *bool
}

type copiedFile struct {
	name   string // in the copy, with forward slashes
	target string // on disk, with its links resolved
}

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
	for name, folder := range chart.localDependencies() {
		target, err := chart.gate.Follow(folder)
		switch {
		case errors.Is(err, repo.ErrOutside):
			c.outside = chart.metadata.start.File
		case err == nil && IsChart(target) && strings.Count(prefix, "/") < mostDepth && !c.isTooLarge():
			c.addChart(Open(chart.tree, target), path.Join(prefix, "charts", name))
		}
	}
}

// helmsOwn are the parts of a chart that count although git ignores them: a script may have made or fetched them.
var helmsOwn = []string{"Chart.yaml", "Chart.lock", "values.yaml", "charts", "crds", "templates"}

func (c *contents) addFolder(chart *Chart, folder, prefix, inChart string) {
	entries, _ := chart.tree.ReadDir(folder) // Helm says what is missing
	for _, entry := range entries {
		own, name := filepath.Join(folder, entry.Name()), path.Join(inChart, entry.Name())
		first, _, _ := strings.Cut(name, "/")
		isIgnored := chart.tree.IsIgnored(own)
		if entry.Name() == ".git" || isIgnored && !slices.Contains(helmsOwn, first) && !chart.isIgnored {
			continue
		}
		target, err := chart.gate.Follow(own)
		if errors.Is(err, repo.ErrOutside) {
			c.outside = own
		}
		info, statError := os.Stat(target)
		switch {
		case err != nil || statError != nil || c.isTooLarge():
		case target != own && !isIgnored && chart.tree.IsIgnored(target): // a link to a private file
		case info.IsDir() && strings.Count(name, "/") < mostDepth:
			c.size += 4 << 10
			c.addFolder(chart, target, prefix, name)
		case info.Mode().IsRegular():
			c.size += info.Size()
			c.files = append(c.files, copiedFile{path.Join(prefix, name), target})
		}
	}
}

// copyTo writes the files into a folder. Some may have other text in the copy.
func (c *contents) copyTo(folder string, replaced map[string][]byte) error {
	for _, file := range c.files {
		text, isReplaced := replaced[file.name]
		if !isReplaced {
			var err error
			if text, err = os.ReadFile(file.target); err != nil {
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
