// Package helm renders one chart with some values. It runs the user's "helm template" without a cluster or a
// registry, and leads a line of the output back to a template's line. It knows nothing of Flux or Argo CD.
package helm

import (
	"bytes"
	"cmp"
	"errors"
	"iter"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/pattern"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/render"
	"yamlsplit/internal/repo"
)

// Chart is a folder with a Chart.yaml.
type Chart struct {
	Folder   string // absolute, with its links resolved
	metadata Values // Chart.yaml
	defaults Values // values.yaml

	tree      *repo.Tree
	gate      repo.Gate
	listed    *contents
	paths     *valueTree        // see readPaths
	subcharts map[string]*Chart // by name
	locals    map[string]*Chart // see localCharts
	pulled    []dependency      // nil until they were asked for
}

// Open reads a chart's Chart.yaml and values.yaml. Their faults are left for Helm to find.
func Open(tree *repo.Tree, folder string) *Chart {
	c := &Chart{Folder: folder, tree: tree, gate: tree.GateAt(folder).With(folder)}
	c.subcharts = map[string]*Chart{}
	c.metadata = c.readValues("Chart.yaml")
	c.defaults = c.readValues("values.yaml")
	return c
}

func (c *Chart) readValues(name string) Values {
	path := filepath.Join(c.Folder, name)
	if c.tree.IsIgnored(path) && !c.isPrivate(path) { // the whole chart is fetched
		return parsedValues(render.Parse(path, c.read(path), asHelm), problem.Place{File: path, Line: 1})
	}
	return ReadValues(c.tree, c.gate, path)
}

// read returns nil for a file that cannot be read. Helm has said why, if it matters.
func (c *Chart) read(path string) []byte {
	text, _ := c.gate.ReadUpTo(path, largestFile)
	return text
}

// origin returns a file that is no YAML as the place of problems.
func (c *Chart) origin(path string) *problem.Origin {
	return render.WholeFile(path, c.read(path), c.isPrivate(path))
}

// Owner returns the folder of the chart that a file is part of, or "". That of a subchart is its parent's.
// It knows Chart.yaml, and the files beside it and in ci/ and crds/.
func Owner(tree *repo.Tree, file string) string {
	folder := filepath.Dir(file)
	if name := filepath.Base(folder); !tree.IsChart(folder) && (name == "ci" || name == "crds") {
		folder = filepath.Dir(folder)
	}
	if !tree.IsChart(folder) {
		return ""
	}
	for above := filepath.Dir(folder); filepath.Base(above) == "charts" && tree.IsChart(filepath.Dir(above)); {
		folder = filepath.Dir(above)
		above = filepath.Dir(folder)
	}
	return folder
}

// Name returns the one in Chart.yaml.
func (c *Chart) Name() string { return c.metadata.root.Get("name").Text() }

// IsPulled reports whether the chart is from a Helm or OCI repository, and so has no file that the user can edit.
func (c *Chart) IsPulled() bool { return c.tree.IsApart() }

// Title names the chart for a message.
func (c *Chart) Title() string {
	if c.IsPulled() {
		return c.Name() + " " + c.metadata.root.Get("version").Text()
	}
	return c.tree.Shown(c.Folder)
}

// ValuesFile returns one of the chart's own files, by its path from the chart's top.
func (c *Chart) ValuesFile(name string) (values Values, exists bool) {
	path := filepath.Join(c.Folder, filepath.Join("/", name))
	return ReadValues(c.tree, c.gate, path), c.tree.IsFile(path)
}

// IsLibrary reports whether the chart is rendered only as part of another.
func (c *Chart) IsLibrary() bool { return c.metadata.root.Get("type").Is("library") }

// Defaults returns the chart with no other values than its own.
func (c *Chart) Defaults() *Release {
	return &Release{Chart: c, Title: c.tree.Shown(c.Folder) + " with its default values"}
}

// Tests returns the chart with each of its files for chart-testing.
func (c *Chart) Tests() (releases []*Release) {
	folder, err := c.gate.Follow(filepath.Join(c.Folder, "ci"))
	if err != nil { // most charts have none
		return nil
	}
	for _, file := range c.tree.List(folder, false) {
		if _, err := c.gate.Follow(file); err == nil && strings.HasSuffix(file, "-values.yaml") {
			release := &Release{Chart: c, Title: c.tree.Shown(c.Folder) + " with ci/" + filepath.Base(file)}
			release.Add(ReadValues(c.tree, c.gate, file))
			releases = append(releases, release)
		}
	}
	return releases
}

// Folders returns the chart's folder, and those of its local dependencies.
func (c *Chart) Folders() []string {
	folders := []string{c.Folder}
	for _, file := range c.contents().files {
		if filepath.Base(file.target) == "Chart.yaml" {
			folders = append(folders, filepath.Dir(file.target))
		}
	}
	return folders
}

// localDependencies yields the name and folder of each "file://" dependency that is not in charts/ already.
func (c *Chart) localDependencies() iter.Seq2[string, string] {
	return func(yield func(name, folder string) bool) {
		seen := map[string]bool{} // aliases share a chart
		for entry := range c.metadata.root.Get("dependencies").Items() {
			name := entry.Get("name").Text()
			path, isLocal := strings.CutPrefix(entry.Get("repository").Text(), "file://")
			if !isLocal || seen[name] || !filepath.IsLocal(name) || c.hasVendored(name) {
				continue
			}
			seen[name] = true
			if !yield(name, repo.JoinUnlessAbsolute(c.Folder, path)) {
				return
			}
		}
	}
}

// localCharts yields the "file://" dependencies that exist. One that is beyond the gate is nil.
func (c *Chart) localCharts() iter.Seq2[string, *Chart] {
	if c.locals == nil {
		c.locals = map[string]*Chart{}
		for name, folder := range c.localDependencies() {
			if target, err := c.gate.Follow(folder); err == nil && c.tree.IsChart(target) {
				c.locals[name] = Open(c.tree, target)
			} else if errors.Is(err, repo.ErrOutside) {
				c.locals[name] = nil
			}
		}
	}
	return func(yield func(string, *Chart) bool) {
		for _, name := range slices.Sorted(maps.Keys(c.locals)) {
			if !yield(name, c.locals[name]) {
				return
			}
		}
	}
}

// vendored returns the entries of charts/.
func (c *Chart) vendored() (paths []string) {
	folder, err := c.gate.Follow(filepath.Join(c.Folder, "charts"))
	if err != nil {
		return nil
	}
	entries, _ := c.tree.ReadDir(folder)
	for _, entry := range entries {
		paths = append(paths, filepath.Join(folder, entry.Name()))
	}
	return paths
}

var archiveName = pattern.Lazy(`^(.*?)-v?\d+\.\d+\.\d+.*\.tgz$`)

func (c *Chart) hasVendored(name string) bool {
	return slices.ContainsFunc(c.vendored(), func(path string) bool {
		return archiveName().ReplaceAllString(filepath.Base(path), "$1") == name
	})
}

// subchart returns the folder that Helm's messages call by a name, or nil if it is an archive.
func (c *Chart) subchart(name string) *Chart {
	if known, isKnown := c.subcharts[name]; isKnown {
		return known
	}
	var charts []*Chart
	for _, folder := range c.vendored() {
		if target, err := c.gate.Follow(folder); err == nil && c.tree.IsChart(target) {
			charts = append(charts, Open(c.tree, target))
		}
	}
	for _, local := range c.localCharts() {
		charts = append(charts, local)
	}
	for _, each := range c.pulled {
		charts = append(charts, each.Chart)
	}
	c.subcharts[name] = nil
	ownName := cmp.Or(c.dependency(name).Get("name").Text(), name)
	if i := slices.IndexFunc(charts, func(sub *Chart) bool { return sub != nil && sub.Name() == ownName }); i >= 0 {
		c.subcharts[name] = charts[i]
	}
	return c.subcharts[name]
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
// the file and to its path. For a file in an archive, it returns the spot of the dependency instead.
func (c *Chart) find(name string) (owner *Chart, path string, archive render.Spot) {
	_, rest, _ := strings.Cut(name, "/")
	inner, isInSubchart := strings.CutPrefix(rest, "charts/")
	if !isInSubchart {
		return c, filepath.Join(c.Folder, filepath.FromSlash(rest)), render.Spot{}
	}
	subchartName, _, _ := strings.Cut(inner, "/")
	if subchart := c.subchart(subchartName); subchart != nil {
		return subchart.find(inner)
	}
	if entry := c.dependency(subchartName).Get("name"); !entry.IsNull() {
		return c, "", render.At(entry)
	}
	return c, "", c.start()
}

// start returns the first line of Chart.yaml.
func (c *Chart) start() render.Spot {
	return render.Spot{Origin: c.origin(c.metadata.start.File)}
}

// TemplatesWith returns the texts of the templates that have one of some clues.
func (c *Chart) TemplatesWith(clues []string) (texts [][]byte) {
	for _, file := range c.contents().files {
		if !strings.Contains("/"+file.name, "/templates/") {
			continue
		}
		text, _ := file.read() // Helm says why not
		if slices.ContainsFunc(clues, func(clue string) bool { return bytes.Contains(text, []byte(clue)) }) {
			texts = append(texts, text)
		}
	}
	return texts
}

// MayWrite reports whether any of the chart's templates has one of some texts.
func (c *Chart) MayWrite(clues []string) bool { return len(c.TemplatesWith(clues)) > 0 }

var printedValue = pattern.Lazy(`\{\{-? *\$?\.Values\.([\w.]+) *(\| *quote *)?-?\}\}`)

// LeavesBlank reports whether such a template prints a value that values.yaml leaves for the chart's user to give.
func (c *Chart) LeavesBlank(clues []string) bool {
	for _, text := range c.TemplatesWith(clues) {
		for _, match := range printedValue().FindAllSubmatch(text, -1) {
			if isBlank(c.defaults.root.Get(strings.Split(string(match[1]), ".")...)) {
				return true
			}
		}
	}
	return false
}
