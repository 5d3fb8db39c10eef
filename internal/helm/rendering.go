package helm

import (
	"fmt"
	"path/filepath"
	"regexp"
	"sort"
	"strconv"
	"strings"
	"sync"

	"yamlsplit/internal/problem"
)

// Rendering is what came of one release. It has Text, Problems, or a reason in NotRendered.
// It belongs to one goroutine at a time.
type Rendering struct {
	*Release
	Text     []byte
	Problems []*problem.Problem
	// NotRendered says what the chart needs that is not here.
	NotRendered string
	// SchemaSkipped is set if the values were not held to a schema, since Helm would have downloaded part of it.
	SchemaSkipped bool
	// IsSuperseded is set for the defaults of a chart that a deployer renders with values of its own.
	IsSuperseded bool

	lacksDependency bool
	dependsOnValues bool // other values may mend the Problems

	// The rest is filled when a problem needs it.
	allParts  []*part
	templates map[string]*templates // by the folder of their chart
}

// part is the output of one template, or one document of it.
type part struct {
	name      string // as Helm gives it
	firstLine int
	lines     []string
	sources   []int // for each line so far, its index in the expanded template
}

func (r *Rendering) parts() []*part {
	if r.allParts != nil {
		return r.allParts
	}
	lines := strings.Split(string(r.Text), "\n")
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

// partAt returns the part that holds a line of Text, or nil, and the line's index in it.
func (r *Rendering) partAt(line int) (holder *part, index int) {
	parts := r.parts()
	// A problem with a whole document may stand at its "---", two lines above.
	i := sort.Search(len(parts), func(i int) bool { return parts[i].firstLine-2 > line }) - 1
	if i < 0 || len(parts[i].lines) == 0 {
		return nil, 0
	}
	return parts[i], min(max(line-parts[i].firstLine, 0), len(parts[i].lines)-1)
}

var lineMention = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\bon line (\d+)`) })

// Locate moves a problem from its line in Text to the line of the template that wrote it.
func (r *Rendering) Locate(p *problem.Problem) {
	rendered := *p
	at := r.source(p.Line, p.Column)
	p.Place, p.Excerpt, p.Source, p.Build = at.Place, at.Excerpt, at.Source, r.Title
	if rendered.Excerpt == (problem.Excerpt{}) || strings.HasSuffix(rendered.Excerpt.After, "<hidden>") {
		p.Excerpt = problem.Excerpt{}
	}
	p.Message = lineMention().ReplaceAllStringFunc(p.Message, func(mention string) string {
		line, _ := strconv.Atoi(strings.TrimPrefix(mention, "on line "))
		other := r.source(line, 1)
		switch {
		case other.File != p.File:
			return fmt.Sprintf("on line %d of %s", other.Line, other.File)
		case other.Line == p.Line:
			return "in earlier output of this line"
		}
		return "on line " + strconv.Itoa(other.Line)
	})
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

// source returns an empty problem at the template's place for a place in Text.
func (r *Rendering) source(line, column int) *problem.Problem {
	part, index := r.partAt(line)
	if part == nil {
		return problem.New(problem.Place{File: r.Chart.metadata.path, Line: 1}, "", "")
	}
	source := r.templateLineOf(part, index)
	if source == nil {
		return r.templateProblem(part.name, 1, 0)
	}
	p := source.file.Problem(source.offsetOf(part.lines[index], column), "", "")
	if filepath.Base(p.File) != filepath.Base(part.name) { // the line is in a named template, which many may include
		p.Source = part.name
	}
	return p
}

// HasActionOn reports whether a line of Text comes from a template's line that puts a value in.
func (r *Rendering) HasActionOn(line int) bool {
	part, index := r.partAt(line)
	if part == nil {
		return false
	}
	source := r.templateLineOf(part, index)
	return source != nil && source.action > 0
}

// Place returns the template's place for one in Text.
func (r *Rendering) Place(at problem.Place) problem.Place { return r.source(at.Line, at.Column).Place }

func (r *Rendering) templatesOf(owner *Chart) *templates {
	if r.templates == nil {
		r.templates = map[string]*templates{}
	}
	if r.templates[owner.Folder] == nil {
		r.templates[owner.Folder] = readTemplates(owner.Folder)
	}
	return r.templates[owner.Folder]
}

// templateProblem returns an empty problem at a place that Helm names. The column counts bytes from 0.
func (r *Rendering) templateProblem(name string, line, column int) *problem.Problem {
	_, path, archive := r.Chart.find(name)
	if archive != nil {
		archive.Source = name
		return archive
	}
	origin := readOrigin(path)
	text := strings.TrimRight(string(origin.Text), "\r\n") // Helm puts the end of a file on a line of its own
	start := 0
	for range min(line-1, strings.Count(text, "\n")) {
		start += strings.IndexByte(text[start:], '\n') + 1
	}
	return origin.Problem(start+column, "", "")
}
