// Package render owns what the builders have in common: the text that one makes, and the way from a place in that
// text back to the source. Text may be made from other output, so that way may take several steps.
package render

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"yamlsplit/internal/document"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/pattern"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/secret"
)

// Output is YAML that was made from other text.
type Output struct {
	// Name is the one under which Text must be read. No file can have it.
	Name string
	Text []byte
	// From is the output that the text took values from.
	From []*Output
	// FindSecrets, if set, returns the secrets that may have been copied into the text.
	FindSecrets func() *secret.Values

	trace   Trace
	file    string  // set if the text is simply a file's
	items   []*item // set if the text is a list of JSON objects
	secrets []*secret.Values
	// knowsSecrets is set once secrets is filled.
	knowsSecrets bool
}

// Trace returns what wrote a place in an Output. Lacking is the mapping that lacks a field, if that is the problem.
type Trace func(at, lacking problem.Place) Spot

// Spot is a place in a file, or in other output.
type Spot struct {
	Origin *problem.Origin
	Offset int
	Node   document.Node // may be the zero Node
	// Template names the chart's template, if the spot is not in that template's own file.
	Template string
	// Copied is the file whose text is the value, if the spot only names that file.
	Copied   *problem.Origin
	IsSecret bool
	Traits   problem.Trait
}

// At returns the spot of a node.
func At(n document.Node) Spot { return Spot{Origin: n.Document().Origin, Offset: n.Offset(), Node: n} }

// Place returns the spot's file, line and column.
func (s Spot) Place() problem.Place { return s.Origin.Place(s.Offset) }

// Problem returns an error at the spot.
func (s Spot) Problem(message, hint string) *problem.Problem {
	var p *problem.Problem
	switch {
	case s.Node.Kind() == document.Missing:
		p = s.Origin.Problem(s.Offset, message, hint)
		if s.IsSecret {
			p.IsSecret = true
			p.Excerpt = problem.Excerpt{}
		}
	case s.IsSecret:
		p = s.Node.MaskedProblem(message, hint)
	default:
		p = s.Node.Problem(message, hint)
	}
	p.Source = s.Template
	p.Traits = s.Traits
	return p
}

// Secrets returns the values that no message about the output may show.
func (o *Output) Secrets() []*secret.Values {
	if o.knowsSecrets {
		return o.secrets
	}
	o.knowsSecrets = true
	if o.FindSecrets != nil {
		if own := o.FindSecrets(); own != nil {
			o.secrets = append(o.secrets, own)
		}
	}
	for _, from := range o.From {
		for _, values := range from.Secrets() {
			if !slices.Contains(o.secrets, values) {
				o.secrets = append(o.secrets, values)
			}
		}
	}
	return o.secrets
}

// HasSecretIn reports whether a text holds a secret that a build has copied into the output.
func (o *Output) HasSecretIn(text string) bool {
	return o != nil && slices.ContainsFunc(o.Secrets(), func(v *secret.Values) bool { return v.IsIn(text) })
}

// Objects returns the output's objects of some kinds, or with no kinds all of them.
func (o *Output) Objects(kinds ...string) (objects []*kube.Object) {
	isInText := func(kind string) bool { return bytes.Contains(o.Text, []byte(kind)) }
	isWanted := func(kind string) bool { return kinds == nil || slices.Contains(kinds, kind) }
	if kinds != nil && !slices.ContainsFunc(kinds, isInText) {
		return nil
	}
	if o.items == nil {
		isOther := func(each *kube.Object) bool { return !isWanted(each.Kind) }
		return slices.DeleteFunc(Parse(o.Name, o.Text, Reading{}).Objects, isOther)
	}
	for _, each := range o.items {
		if isWanted(each.Kind) && o.parse(each) != nil {
			objects = append(objects, each.parsed)
		}
	}
	return objects
}

// Outputs is all the output of a run. It belongs to one goroutine.
type Outputs struct {
	// Shown returns an absolute path as a message gives it.
	Shown  func(path string) string
	byName map[string]*Output
}

// Add makes an Output of a text.
func (s *Outputs) Add(text []byte, trace Trace) *Output {
	if s.byName == nil {
		s.byName = map[string]*Output{}
	}
	o := &Output{Name: "\x00" + strconv.Itoa(len(s.byName)), Text: text, trace: trace}
	s.byName[o.Name] = o
	return o
}

// AddFile makes an Output of a file as it stands, so that it can be read once for each deployment that has it.
func (s *Outputs) AddFile(file string, text []byte) *Output {
	parse := sync.OnceValue(func() []*kube.Object { return Parse(file, text, Reading{}).Objects })
	o := s.Add(text, func(at, _ problem.Place) Spot {
		f := FieldAt(parse(), at, problem.Place{})
		return Match{Node: f.Path.Value(f.Root), Depth: len(f.Path), IsKey: f.IsKey}.Spot(f)
	})
	o.file = file
	return o
}

// Of returns the output that a node is in, or nil if it is in a file.
func (s *Outputs) Of(n document.Node) *Output { return s.byName[n.Document().File] }

// Source follows a spot until it is in a file.
func (s *Outputs) Source(spot Spot) Spot {
	for o := s.byName[spot.Origin.File]; o != nil; o = s.byName[spot.Origin.File] {
		next := o.trace(spot.Place(), problem.Place{})
		next.IsSecret = next.IsSecret || spot.IsSecret
		next.Traits |= spot.Traits
		next.Template = cmp.Or(spot.Template, next.Template)
		spot = next
	}
	return spot
}

// Place returns the source of a place, which may be in a file already.
func (s *Outputs) Place(at problem.Place) problem.Place {
	switch o := s.byName[at.File]; {
	case o == nil:
	case o.file != "":
		at.File = o.file
	default:
		return s.Source(o.trace(at, problem.Place{})).Place()
	}
	return at
}

// Locate moves a problem to its source, if it is in output. The file is then named by its absolute path.
func (s *Outputs) Locate(p *problem.Problem) {
	o := s.byName[p.File]
	if o == nil || o.file != "" {
		p.Place = s.Place(p.Place)
		return
	}
	spot := o.trace(p.Place, p.Lacking)
	spot.IsSecret = spot.IsSecret || p.IsSecret // a patch or a template need not say that it is for a Secret
	spot = s.Source(spot)
	if offset, isBlock := spot.Node.OffsetOfLine(p.LineInValue); isBlock && p.LineInValue > 0 {
		spot.IsSecret = spot.IsSecret || spot.Node.MayBeSecret()
		spot.Offset = offset
		spot.Node = document.Node{}
		p.LineInValue = 0
	}
	located, template := spot.Problem("", ""), p.Source
	p.Message = s.locateMentions(p.Message, o, located.Place)
	p.Place = located.Place
	p.Excerpt = located.Excerpt
	p.Source = located.Source
	if located.Source == "" && p.Rule == problem.Helm {
		p.Source = template
	}
	p.IsSecret = located.IsSecret
	p.Traits |= located.Traits
	p.Secrets = slices.Concat(p.Secrets, o.Secrets())
}

var lineMention = pattern.Lazy(`\bon line \d+`)

// locateMentions rewrites the places where a message points back at another line of the output.
func (s *Outputs) locateMentions(message string, o *Output, own problem.Place) string {
	const lastColumn = 1 << 30
	return lineMention().ReplaceAllStringFunc(message, func(mention string) string {
		line, _ := strconv.Atoi(strings.TrimPrefix(mention, "on line "))
		switch other := s.Place(problem.Place{File: o.Name, Line: line, Column: lastColumn}); {
		case other.File != own.File:
			return fmt.Sprintf("on line %d of %s", other.Line, s.Shown(other.File))
		case other.Line == own.Line:
			return "in earlier output of this line"
		default:
			return fmt.Sprintf("on line %d", other.Line)
		}
	})
}
