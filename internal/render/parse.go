package render

import (
	"bytes"
	"errors"
	"io"
	"sync"

	"yamlsplit/internal/document"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/secret"
	"yamlsplit/internal/split"
)

// Parsed is a text as our own parser reads it, which gives each value its line.
type Parsed struct {
	Text []byte
	// Objects are the documents that are not empty, with Lists expanded.
	Objects []*kube.Object
	// Problems are those of the documents that cannot be read.
	Problems []*problem.Problem
}

// Reading says how a text is parsed.
type Reading struct {
	Typing     document.Typing
	LinesAbove int
	IsPrivate  bool
}

var parsers = sync.Pool{New: func() any { return new(document.Parser) }}

// Parse reads the text of a file, or of an Output.
func Parse(name string, text []byte, how Reading) *Parsed {
	parser, _ := parsers.Get().(*document.Parser)
	defer parsers.Put(parser)
	parser.Options = document.Options{Typing: how.Typing, Lint: true}
	splitter := split.New(bytes.NewReader(text), document.MaxSize)
	splitter.Expect(int64(len(text)))
	parsed := &Parsed{Text: text}
	var trail secret.Trail
	for {
		piece, err := splitter.Next()
		if errors.Is(err, io.EOF) {
			return parsed
		} else if err != nil {
			p := problem.New(problem.Place{File: name, Line: 1, Column: 1}, err.Error(), "")
			parsed.Problems = append(parsed.Problems, p.Under(problem.Syntax, 0))
			return parsed
		}
		piece.Line += how.LinesAbove
		in := document.Input{Piece: piece, File: name, AfterSecret: trail.AfterSecret(&piece), IsPrivate: how.IsPrivate}
		switch doc, p := parser.Parse(in); {
		case p != nil:
			parsed.Problems = append(parsed.Problems, p)
		case doc != nil && !doc.Root.IsNull() && (doc.Root.Kind() < document.Sequence || doc.Root.Len() > 0):
			kube.EachObject(doc, kube.AllLists, func(o *kube.Object) bool {
				kept := *o
				kept.Root = o.Root.Clone()
				parsed.Objects = append(parsed.Objects, &kept)
				return true
			})
		}
	}
}

// First returns the root of the first document that is not empty, or the zero Node.
func (p *Parsed) First() document.Node {
	if len(p.Objects) == 0 {
		return document.Node{}
	}
	return p.Objects[0].Root
}

// WholeFile returns a file as the place of problems, without parsing it.
func WholeFile(path string, text []byte, isPrivate bool) *problem.Origin {
	start := split.Position{Line: 1, Column: 1}
	piece := split.Piece{Text: text, Position: start, Directive: -1, Marker: -1, End: len(text)}
	return &problem.Origin{Input: problem.Input{Piece: piece, File: path, IsPrivate: isPrivate}}
}

// ParseInline reads YAML that is written as a string, such as a patch.
func (s *Outputs) ParseInline(holder document.Node, how Reading) *Parsed {
	how.IsPrivate = holder.Document().IsPrivate
	var parsed *Parsed
	o := s.Add(holder.Bytes(), func(at, _ problem.Place) Spot {
		source := s.Source(At(holder))
		if source.Copied != nil {
			return Spot{Origin: source.Copied, Offset: source.Copied.Offset(at), Traits: source.Traits}
		}
		return inBlock(source, parsed, at)
	})
	if from := s.Of(holder); from != nil {
		o.From = []*Output{from}
	}
	parsed = Parse(o.Name, o.Text, how)
	return parsed
}

// inBlock moves from a string to a place within it, if the string's lines are those of its file.
func inBlock(holder Spot, inline *Parsed, at problem.Place) Spot {
	text := holder.Origin.Text
	if !bytes.HasPrefix(text[min(holder.Offset, len(text)):], []byte("|")) {
		return holder
	}
	_, body := split.CutLine(text[holder.Offset:])
	start := len(body) - len(bytes.TrimLeft(body, " \r\n"))
	indent := start - split.LineStart(body, start)
	place := problem.Place{Line: holder.Place().Line + at.Line, Column: indent + at.Column}
	holder.Offset = holder.Origin.Offset(place)
	holder.Node = document.Node{}
	for _, o := range inline.Objects {
		holder.IsSecret = holder.IsSecret || o.Kind == "Secret" && o.Document().Line <= at.Line
	}
	return holder
}
