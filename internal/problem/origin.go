package problem

import (
	"bytes"
	"sort"
	"strings"
	"sync"
	"unicode/utf8"

	"yamlsplit/internal/bytescan"
	"yamlsplit/internal/secret"
	"yamlsplit/internal/split"
)

// Input is a piece of a named stream.
type Input struct {
	split.Piece
	File string
	// AfterSecret is set if a stray "---" may have cut the piece off a Secret. A secret.Trail finds that out.
	AfterSecret bool
	// IsPrivate is set if all of the stream is secret, as a file that a secretGenerator reads is.
	IsPrivate bool
}

// Origin is the text in which problems are placed. It holds no tree, so it may
// be kept, and used on any goroutine.
type Origin struct {
	Input

	indexOnce       sync.Once
	checkpoints     []checkpoint
	secretsOnce     sync.Once
	secrets         *secret.Index
	holdsSecretOnce sync.Once
	holdsSecret     bool
	sourceOnce      sync.Once
	source          *sourceNames
}

// checkpoint is a known position, from which nearby ones are counted. Without
// them, placing every item of a large List would take quadratic time.
type checkpoint struct {
	offset int
	split.Position
}

const checkpointGap = 2 << 10

// Place returns the file, line and column of an offset in the document's text.
func (o *Origin) Place(offset int) Place {
	offset = min(offset, len(o.Text))
	from := checkpoint{0, o.Position}
	if offset > checkpointGap {
		o.indexOnce.Do(o.index)
		from = o.checkpoints[sort.Search(len(o.checkpoints),
			func(i int) bool { return o.checkpoints[i].offset > offset })-1]
	}
	at := from.Advance(o.Text[from.offset:offset])
	return Place{File: o.File, Line: at.Line, Column: at.Column}
}

// Offset is the inverse of Place. A place past the end of its line, or of the text, stands for that end.
func (o *Origin) Offset(at Place) int {
	o.indexOnce.Do(o.index)
	isPast := func(c checkpoint) bool { return c.Line > at.Line || c.Line == at.Line && c.Column > at.Column }
	after := sort.Search(len(o.checkpoints), func(i int) bool { return isPast(o.checkpoints[i]) })
	from := o.checkpoints[max(0, after-1)]
	rest := o.Text[from.offset:]
	for ; from.Line < at.Line && len(rest) > 0; from.Line++ {
		_, rest = split.CutLine(rest)
		from.Column = 1
	}
	for ; from.Column < at.Column && len(rest) > 0 && rest[0] != '\n' && rest[0] != '\r'; from.Column++ {
		_, size := utf8.DecodeRune(rest)
		rest = rest[size:]
	}
	return len(o.Text) - len(rest)
}

func (o *Origin) index() {
	last := checkpoint{0, o.Position}
	o.checkpoints = append(o.checkpoints, last)
	for next := checkpointGap; next < len(o.Text); next += checkpointGap {
		for k := 0; k < utf8.UTFMax && (!utf8.RuneStart(o.Text[next]) || o.Text[next] == '\n'); k++ {
			next-- // neither a character nor a CRLF is cut in two
		}
		last = checkpoint{next, last.Advance(o.Text[last.offset:next])}
		o.checkpoints = append(o.checkpoints, last)
	}
}

// Line is the text on either side of an offset, as far as the line's ends or lineReach.
type Line struct {
	Before, After []byte
}

const lineReach = 400

// LineAt returns the line around an offset.
func (o *Origin) LineAt(offset int) Line {
	offset = min(offset, len(o.Text))
	before := o.Text[max(0, offset-lineReach):offset]
	after, _ := split.CutLine(o.Text[offset:min(len(o.Text), offset+lineReach)])
	return Line{bytes.TrimPrefix(before[split.LineStart(before, len(before)):], []byte(split.BOM)), after}
}

// Problem returns an error-level problem at an offset in the document's text.
func (o *Origin) Problem(offset int, message, hint string) *Problem {
	p := New(o.Place(offset), message, hint)
	p.Source = o.Source()
	l := o.LineAt(offset)
	p.IsSecret = o.MayBeSecret(max(0, offset-len(l.Before)), offset+len(l.After))
	if !p.IsSecret {
		p.Excerpt = l.Excerpt()
	}
	return p
}

func (o *Origin) secretIndex() *secret.Index {
	o.secretsOnce.Do(func() { o.secrets = secret.NewIndex(&o.Piece, o.AfterSecret) })
	return o.secrets
}

// MayBeSecret reports whether any of the text from one offset to another may be a Secret's value, or a credential.
func (o *Origin) MayBeSecret(from, to int) bool {
	return o.IsPrivate || o.secretIndex().Hides(from, to)
}

// MayBeCredential is like MayBeSecret, but goes only by names such as "password".
func (o *Origin) MayBeCredential(from, to int) bool {
	return o.IsPrivate || o.secretIndex().HasCredential(from, to)
}

// MayHoldSecret is MayBeSecret for the whole text.
func (o *Origin) MayHoldSecret() bool {
	o.holdsSecretOnce.Do(func() { o.holdsSecret = o.MayBeSecret(0, len(o.Text)) })
	return o.holdsSecret
}

// Quote returns the text at an offset for a message, or the fallback if the text may be secret.
func (o *Origin) Quote(offset int, text []byte, fallback string) string {
	if o.MayBeSecret(offset, offset+len(text)) {
		return fallback
	}
	return Quote(string(text))
}

// SyntaxProblem is like Problem, for text that cannot be read.
func (o *Origin) SyntaxProblem(offset int, message, hint string) *Problem {
	p := o.Problem(offset, message, hint)
	p.Rule = Syntax
	return p
}

// Excerpt crops a long line around the caret.
func (l Line) Excerpt() Excerpt {
	const side = 60
	e := Excerpt{Before: string(l.Before), After: string(l.After)}
	if utf8.RuneCountInString(e.Before) > side {
		runes := []rune(e.Before)
		e.Before = "..." + string(runes[len(runes)-side:])
	}
	if utf8.RuneCountInString(e.After) > side {
		e.After = string([]rune(e.After)[:side]) + "..."
	}
	return e
}

// SourceComment opens the comment in which Helm names a template.
const SourceComment = "# Source: "

// Source returns the chart template that Helm names in a comment above the document, or "".
func (o *Origin) Source() string { return o.names().template }

func (o *Origin) names() *sourceNames {
	o.sourceOnce.Do(func() {
		o.source = &sourceNames{file: o.File}
		prologue := o.Text[max(0, o.Marker):o.Start]
		if i := bytes.LastIndex(prologue, []byte(SourceComment)); i >= 0 {
			name, _ := split.CutLine(prologue[i+len(SourceComment):])
			o.source.template = string(bytes.TrimSpace(name))
		}
	})
	return o.source
}

// LineAbove returns the offset of the first token on the nearest earlier line that has one, or -1.
func (o *Origin) LineAbove(offset int) int {
	for end := split.LineStart(o.Text, offset); end > o.Start; {
		end = split.LineStart(o.Text, end-1)
		if i := bytescan.SkipSpaces(o.Text, max(end, o.Start)); i < len(o.Text) &&
			!strings.ContainsRune("#\r\n", rune(o.Text[i])) {
			return i
		}
	}
	return -1
}
