package helm

import (
	"bytes"
	"path/filepath"
	"slices"
	"sort"
	"strings"

	"yamlsplit/internal/problem"
	"yamlsplit/internal/render"
)

// This file leads a line of Helm's output back to the line of a template.

// part is the output of one template, or one document of it.
type part struct {
	name      string // as Helm gives it
	firstLine int
	lines     []string
	sources   []int // for each line so far, its index in the expanded template
	// wideSearches counts the alignments with all of a long template.
	wideSearches int
}

func (p *part) hasContent() bool {
	return slices.ContainsFunc(p.lines, func(line string) bool {
		line = strings.TrimSpace(line)
		return line != "" && line != "---" && line[0] != '#'
	})
}

func (r *Rendering) parts() []*part {
	if r.allParts != nil {
		return r.allParts
	}
	lines := strings.Split(string(r.text), "\n")
	for i, line := range lines {
		if name, found := strings.CutPrefix(line, problem.SourceComment); found && i > 0 && lines[i-1] == "---" {
			r.allParts = append(r.allParts, &part{name: name, firstLine: i + 2})
		} else if len(r.allParts) > 0 {
			last := r.allParts[len(r.allParts)-1]
			last.lines = append(last.lines, line)
		}
	}
	return r.allParts
}

// partAt returns the part that holds a line of the output, or nil, and the line's index in it.
func (r *Rendering) partAt(line int) (holder *part, index int) {
	parts := r.parts()
	// A problem with a whole document may stand at its "---", two lines above.
	i := sort.Search(len(parts), func(i int) bool { return parts[i].firstLine-2 > line }) - 1
	if i < 0 || len(parts[i].lines) == 0 {
		return nil, 0
	}
	return parts[i], min(max(line-parts[i].firstLine, 0), len(parts[i].lines)-1)
}

// templateLineOf returns the template's line that wrote a part's, or nil if there is no template to read.
func (r *Rendering) templateLineOf(p *part, index int) *templateLine {
	owner, path, _ := r.Chart.find(p.name)
	if path == "" {
		return nil
	}
	template := r.templatesOf(owner).expand(path)
	if len(template) == 0 {
		return nil
	}
	p.alignUpTo(index, template)
	return template[p.sources[index]]
}

// source is the output's render.Trace.
func (r *Rendering) source(at, lacking problem.Place) render.Spot {
	part, index := r.partAt(at.Line)
	if part == nil && r.Chart.IsPulled() {
		return r.nameSpot("")
	} else if part == nil {
		return r.Chart.start()
	}
	line := r.templateLineOf(part, index)
	if owner, _, _ := r.Chart.find(part.name); owner.IsPulled() {
		spot := r.causeOfField(part, line, at, lacking)
		if r.asksForAPI(part, index) {
			spot.Traits |= problem.ChosenAPI
		}
		return spot
	}
	if line == nil && strings.Contains(part.name, "/crds/") { // Helm copies these files as they are
		return r.templateSpot(part.name, index+1, at.Column-1)
	} else if line == nil {
		return r.templateSpot(part.name, 1, 0)
	}
	spot := render.Spot{Origin: line.file, Offset: line.offsetOf(part.lines[index], at.Column)}
	if filepath.Base(line.file.File) != filepath.Base(part.name) { // many may include a named template
		spot.Template = part.name
	}
	if line.action > 0 {
		spot.Traits |= problem.FromValues
	}
	if r.asksForAPI(part, index) {
		spot.Traits |= problem.ChosenAPI
	}
	return spot
}

func (r *Rendering) templatesOf(owner *Chart) *templates {
	if r.templates == nil {
		r.templates = map[string]*templates{}
	}
	if r.templates[owner.Folder] == nil {
		r.templates[owner.Folder] = readTemplates(owner)
	}
	return r.templates[owner.Folder]
}

// templateSpot returns a place that Helm names. The column counts bytes from 0.
func (r *Rendering) templateSpot(name string, line, column int) render.Spot {
	owner, path, archive := r.Chart.find(name)
	if path == "" {
		archive.Template = name
		return archive
	}
	origin := owner.origin(path)
	last := origin.Place(len(bytes.TrimRight(origin.Text, "\r\n"))) // Helm puts a file's end on a line of its own
	start := origin.Offset(problem.Place{Line: min(line, last.Line), Column: 1})
	return render.Spot{Origin: origin, Offset: start + max(column, 0)}
}
