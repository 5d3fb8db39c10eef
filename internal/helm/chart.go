// Package helm owns local charts: the values that each is rendered with, running the user's
// "helm template" without a cluster or a registry, and the way from its output back to a template's line.
package helm

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/problem"
)

// Chart is a folder with a Chart.yaml.
type Chart struct {
	Folder   string
	metadata file // Chart.yaml
	defaults file // values.yaml
}

// Open reads a chart's Chart.yaml and values.yaml. Their faults are left for Helm to find.
func Open(folder string) *Chart {
	return &Chart{
		Folder:   folder,
		metadata: readFile(filepath.Join(folder, "Chart.yaml")),
		defaults: readFile(filepath.Join(folder, "values.yaml")),
	}
}

// IsChart reports whether a folder has a Chart.yaml.
func IsChart(folder string) bool {
	info, err := os.Stat(filepath.Join(folder, "Chart.yaml"))
	return err == nil && info.Mode().IsRegular() // Helm would wait at a pipe
}

// Owner returns the folder of the chart that a file is part of, or "". That of a subchart is its parent's.
// It knows Chart.yaml, and the files beside it and in ci/ and crds/.
func Owner(file string) string {
	folder := filepath.Dir(file)
	if name := filepath.Base(folder); !IsChart(folder) && (name == "ci" || name == "crds") {
		folder = filepath.Dir(folder)
	}
	if !IsChart(folder) {
		return ""
	}
	for above := filepath.Dir(folder); filepath.Base(above) == "charts" && IsChart(filepath.Dir(above)); {
		folder = filepath.Dir(above)
		above = filepath.Dir(folder)
	}
	return folder
}

// IsLibrary reports whether the chart is rendered only as part of another.
func (c *Chart) IsLibrary() bool { return c.metadata.root.Get("type").Is("library") }

// Releases returns the chart with its defaults, and then with each of its files for chart-testing.
func (c *Chart) Releases() []*Release {
	releases := []*Release{{Chart: c, Title: c.Folder + " with its default values", Purpose: Defaults}}
	entries, _ := os.ReadDir(filepath.Join(c.Folder, "ci")) // most charts have none
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), "-values.yaml") {
			values := readFile(filepath.Join(c.Folder, "ci", entry.Name()))
			releases = append(releases, &Release{
				Chart: c, Title: c.Folder + " with ci/" + entry.Name(), Purpose: Testing, values: []file{values},
			})
		}
	}
	return releases
}

// subchart returns the folder in charts/ that Helm's messages call by a name, or nil if it is an archive.
func (c *Chart) subchart(name string) *Chart {
	name = cmp.Or(c.dependency(name).Get("name").Text(), name)
	entries, _ := os.ReadDir(filepath.Join(c.Folder, "charts")) // then there is none
	for _, entry := range entries {
		folder := filepath.Join(c.Folder, "charts", entry.Name())
		if readFile(filepath.Join(folder, "Chart.yaml")).root.Get("name").Is(name) {
			return Open(folder)
		}
	}
	return nil
}

// dependency returns the entry of Chart.yaml that gives a subchart its name.
func (c *Chart) dependency(name string) document.Node {
	for entry := range c.metadata.root.Get("dependencies").Items() {
		if cmp.Or(entry.Get("alias"), entry.Get("name")).Is(name) {
			return entry
		}
	}
	return document.Node{}
}

// find follows a name of Helm's, such as "shop/charts/db/templates/a.yaml", to the chart that owns
// the file and to its path. For a file in an archive, it returns a problem at the dependency instead.
func (c *Chart) find(name string) (owner *Chart, path string, archive *problem.Problem) {
	_, rest, _ := strings.Cut(name, "/")
	inner, isInSubchart := strings.CutPrefix(rest, "charts/")
	if !isInSubchart {
		return c, filepath.Join(c.Folder, filepath.FromSlash(rest)), nil
	}
	subchartName, _, _ := strings.Cut(inner, "/")
	if subchart := c.subchart(subchartName); subchart != nil {
		return subchart.find(inner)
	}
	return c, "", c.metadata.problem(c.dependency(subchartName).Get("name"), "", "")
}
