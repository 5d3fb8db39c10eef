// Package split owns the step from bytes to pieces: encodings, boundaries and
// positions. It does not parse YAML.
package split

import (
	"bytes"
	"iter"
	"unicode/utf8"

	"yamlsplit/internal/bytescan"
)

// BOM is the byte order mark in UTF-8.
const BOM = "\uFEFF"

// MaxTagDirectives bounds a document's %TAG lines in bytes, since each later document may read them again.
const MaxTagDirectives = 4 << 10

// Piece is one stretch of a stream, holding at most one document. The pieces
// of a stream, joined, are the stream.
//
//	# a comment      the prologue: comments, directives and the marker
//	%YAML 1.2        <- Directive
//	---              <- Marker
//	key: value       <- Start
//	...              <- End
type Piece struct {
	// Text is never written to again, so it may be kept and shared.
	Text []byte
	// Position is where Text begins.
	Position

	Directive int // offset of the first directive, or -1
	Marker    int // offset of "---", or -1
	Start     int // offset of the content, or End if there is none
	End       int // offset of the closing "..." line, or len(Text)

	// Header holds the comment-only documents that open the stream, on the
	// first piece that has content.
	Header []Piece
	// Inherited holds the %TAG lines of an earlier YAML 1.1 document that still serve, each ended by a line feed.
	Inherited []byte
	// Follows is what ended the document before this one.
	Follows Boundary
	// JSON is set if the content is one value made of JSON's tokens.
	JSON bool
	// Items is set for a JSON object with an "items" array. It holds the offsets of
	// the array's brackets and, between them, of some of the commas that part its items.
	Items []int
	// JSONValues is how many JSON values open the stream with nothing between
	// them, counted up to and including this piece.
	JSONValues int
	// OnlyJSON is set if the stream so far holds nothing but those values.
	OnlyJSON bool
}

// Boundary is a way in which a document can end.
type Boundary uint8

// The boundaries.
const (
	Nothing     Boundary = iota // there was no document before
	StartMarker                 // the "---" of the next
	EndMarker                   // "..."
	JSONValue                   // the end of a JSON value
)

// IsDocument reports whether YAML counts the piece as a document, which may be empty.
func (p *Piece) IsDocument() bool {
	return p.Marker >= 0 || p.Start < p.End
}

// InJSONStream reports whether the piece follows a JSON value with no marker between.
func (p *Piece) InJSONStream() bool {
	return p.Follows == JSONValue && p.Marker < 0
}

// Position is a line and a column, both from 1. Columns count characters.
type Position struct {
	Line, Column int
}

// Advance returns the position after text. A CRLF must not be cut in two.
func (p Position) Advance(text []byte) Position {
	breaks := bytes.Count(text, []byte("\n"))
	if bytes.IndexByte(text, '\r') >= 0 {
		breaks += bytes.Count(text, []byte("\r")) - bytes.Count(text, []byte("\r\n"))
	}
	if breaks > 0 {
		p = Position{Line: p.Line + breaks, Column: 1}
		text = text[LineStart(text, len(text)):]
	}
	if p.Column == 1 {
		text = bytes.TrimPrefix(text, []byte(BOM))
	}
	p.Column += utf8.RuneCount(text)
	return p
}

// LineStart returns the offset at which the line holding offset i begins.
func LineStart(text []byte, i int) int {
	for i > 0 && text[i-1] != '\n' && text[i-1] != '\r' {
		i--
	}
	return i
}

// CutLine returns text's first line without its line end, and what follows that.
func CutLine(text []byte) (line, rest []byte) {
	for i := 0; i < len(text); i++ {
		i = bytescan.IndexStop(text, i, '\n', '\r')
		switch {
		case bytes.HasPrefix(text[i:], []byte("\r\n")):
			return text[:i], text[i+2:]
		case i < len(text) && isBreak(int(text[i])):
			return text[:i], text[i+1:]
		}
	}
	return text, nil
}

// MarkerEndsInLoneCR takes a piece that has a marker. Tools that cut at line feeds do not see such a one.
func (p *Piece) MarkerEndsInLoneCR() bool {
	line, rest := CutLine(p.Text[p.Marker:])
	return string(p.Text[p.Marker+len(line):len(p.Text)-len(rest)]) == "\r"
}

// ContentLine returns where the first line of content begins, and whether it is the marker's.
func (p *Piece) ContentLine() (offset int, onMarker bool) {
	offset = LineStart(p.Text, p.Start)
	if offset <= p.Marker {
		return p.Marker, true
	}
	if bytes.HasPrefix(p.Text[offset:p.Start], []byte(BOM)) {
		offset += len(BOM)
	}
	return offset, false
}

// ContentOnMarker reports whether the content begins on the line of the "---".
func (p *Piece) ContentOnMarker() bool {
	_, onMarker := p.ContentLine()
	return onMarker && p.Start < p.End
}

// TabAboveContent returns the offset of a tab that opens a blank line or a comment above the content, or -1.
// Those between the JSON values that open a stream do not count, since no YAML parser sees them.
func (p *Piece) TabAboveContent() int {
	from := 0
	if p.OnlyJSON || p.Follows == JSONValue && p.JSONValues > 0 {
		if from = p.Marker; from < 0 {
			return -1
		}
	}
	for rest := p.Text[from:p.Start]; bytes.IndexByte(rest, '\t') >= 0; {
		offset := p.Start - len(rest)
		var line []byte
		line, rest = CutLine(rest)
		words := bytes.TrimLeft(bytes.TrimPrefix(line, []byte(BOM)), " ")
		if bytes.HasPrefix(words, []byte("\t")) && (offset > 0 || p.Column == 1) {
			return offset + len(line) - len(words)
		}
	}
	return -1
}

// Directives yields each directive's offset and line.
func (p *Piece) Directives() iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		if p.Directive < 0 || p.Marker < 0 {
			return
		}
		for rest := p.Text[p.Directive:p.Marker]; len(rest) > 0; {
			rest = bytes.TrimPrefix(rest, []byte(BOM))
			offset := p.Marker - len(rest)
			var line []byte
			line, rest = CutLine(rest)
			if bytes.HasPrefix(line, []byte("%")) && !yield(offset, line) {
				return
			}
		}
	}
}
