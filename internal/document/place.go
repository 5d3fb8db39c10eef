package document

import (
	"bytes"
	"sort"
	"unicode/utf8"

	"yamlsplit/internal/problem"
	"yamlsplit/internal/split"
)

// checkpoint is a known position, from which nearby ones are counted. Without
// them, placing every item of a large List would take quadratic time.
type checkpoint struct {
	offset int
	split.Position
}

const checkpointGap = 2 << 10

// Place returns the file, line and column of an offset in the document's text.
func (d *Document) Place(offset int) problem.Place {
	offset = min(offset, len(d.Text))
	from := checkpoint{0, d.Position}
	if offset > checkpointGap {
		d.indexOnce.Do(d.index)
		from = d.checkpoints[sort.Search(len(d.checkpoints), func(i int) bool { return d.checkpoints[i].offset > offset })-1]
	}
	at := from.Advance(d.Text[from.offset:offset])
	return problem.Place{File: d.File, Line: at.Line, Column: at.Column}
}

// Place returns where the node begins.
func (n Node) Place() problem.Place { return n.Document().Place(n.Offset()) }

func (d *Document) index() {
	last := checkpoint{0, d.Position}
	d.checkpoints = append(d.checkpoints, last)
	for next := checkpointGap; next < len(d.Text); next += checkpointGap {
		for k := 0; k < utf8.UTFMax && (!utf8.RuneStart(d.Text[next]) || d.Text[next] == '\n'); k++ {
			next-- // neither a character nor a CRLF is cut in two
		}
		last = checkpoint{next, last.Advance(d.Text[last.offset:next])}
		d.checkpoints = append(d.checkpoints, last)
	}
}

// line is the text on either side of an offset, as far as the line's ends or lineReach.
type line struct {
	before, after []byte
}

const lineReach = 400

func (d *Document) lineAt(offset int) line {
	offset = min(offset, len(d.Text))
	before := d.Text[max(0, offset-lineReach):offset]
	after, _ := split.CutLine(d.Text[offset:min(len(d.Text), offset+lineReach)])
	return line{bytes.TrimPrefix(before[split.LineStart(before, len(before)):], []byte(split.BOM)), after}
}

// Problem returns an error-level problem at an offset in the document's text.
func (d *Document) Problem(offset int, message, hint string) *problem.Problem {
	p := problem.New(d.Place(offset), message, hint)
	p.Source = d.Source()
	if !d.MayHoldSecret() {
		p.Excerpt = d.lineAt(offset).excerpt()
	}
	return p
}

// Problem returns an error-level problem at the node.
func (n Node) Problem(message, hint string) *problem.Problem {
	if n.Document().MayHoldSecret() {
		return n.MaskedProblem(message, hint)
	}
	return n.Document().Problem(n.Offset(), message, hint)
}

// MaskedProblem is like Problem, but its excerpt shows no value, whatever the document.
func (n Node) MaskedProblem(message, hint string) *problem.Problem {
	p := n.Document().Problem(n.Offset(), message, hint)
	p.Excerpt = n.maskedExcerpt()
	return p
}

func (d *Document) fail(offset int, message, hint string) *problem.Problem {
	p := d.Problem(offset, message, hint)
	p.Rule = problem.Syntax
	return p
}

// excerpt crops a long line around the caret.
func (l line) excerpt() problem.Excerpt {
	const side = 60
	e := problem.Excerpt{Before: string(l.before), After: string(l.after)}
	if utf8.RuneCountInString(e.Before) > side {
		runes := []rune(e.Before)
		e.Before = "..." + string(runes[len(runes)-side:])
	}
	if utf8.RuneCountInString(e.After) > side {
		e.After = string([]rune(e.After)[:side]) + "..."
	}
	return e
}

const sourceComment = "# Source: "

// Source returns the chart template that Helm names in a comment above the document, or "".
func (d *Document) Source() string {
	d.sourceOnce.Do(func() {
		prologue := d.Text[max(0, d.Marker):d.Start]
		if i := bytes.LastIndex(prologue, []byte(sourceComment)); i >= 0 {
			name, _ := split.CutLine(prologue[i+len(sourceComment):])
			d.source = string(bytes.TrimSpace(name))
		}
	})
	return d.source
}
