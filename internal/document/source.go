package document

import (
	"bytes"
	"encoding/json"
	"strings"

	"yamlsplit/internal/split"
)

// KeepsMarker reports whether the document's text would mean something else without its "---".
func (d *Document) KeepsMarker() bool {
	return d.Directive >= 0 || d.ContentOnMarker() && strings.IndexByte("-.%", d.Text[d.Start]) >= 0 || d.resemblesJSONStream()
}

// resemblesJSONStream reports whether the document is one string folded from
// lines such as "1" and "2", which with no marker would be two documents.
func (d *Document) resemblesJSONStream() bool {
	if d.Marker < 0 || d.Root.Kind() != String || d.Root.node().style != plain {
		return false
	}
	line, _ := split.CutLine(d.Text[d.Start:d.End])
	return json.Valid(line) && !bytes.Equal(bytes.TrimSpace(line), d.Root.Bytes())
}

// AppendSource appends the document's text as a file of its own: byte for byte,
// less the markers and byte order marks around it, and with its last line ended.
func (d *Document) AppendSource(dst []byte) []byte {
	if d.KeepsMarker() {
		dst = appendWithoutBOMs(d.appendHeader(dst), d.Text[:d.Start])
	} else {
		dst = d.AppendComments(dst)
		if start, onMarker := d.contentLine(); !onMarker {
			dst = append(dst, d.Text[start:d.Start]...)
		}
	}
	dst = append(dst, d.Text[d.Start:d.End]...)
	return appendAfterMarker(endLine(dst), d.Text[d.End:])
}

// SourceView returns AppendSource's text without a copy if, as usual, it is
// simply the end of the document's text. Otherwise it returns nil.
func (d *Document) SourceView() []byte {
	text, hasMarker := bytes.CutPrefix(d.Text, []byte("---\n"))
	if hasMarker != (d.Marker >= 0) || d.KeepsMarker() || len(d.Header) > 0 || d.End < len(d.Text) ||
		!bytes.HasSuffix(text, []byte("\n")) || bytes.Contains(d.Text[:d.Start], []byte(split.BOM)) {
		return nil
	}
	return text
}

// AppendComments appends the comments above the document's content.
func (d *Document) AppendComments(dst []byte) []byte {
	start, _ := d.contentLine()
	return appendPrologue(d.appendHeader(dst), &d.Piece, start)
}

func (d *Document) appendHeader(dst []byte) []byte {
	for _, p := range d.Header {
		// Helm leaves this comment for a template that is switched off. It is no header.
		if !bytes.Contains(p.Text, []byte(sourceComment)) {
			dst = endLine(appendPrologue(dst, &p, p.End))
		}
	}
	return dst
}

func appendPrologue(dst []byte, p *split.Piece, end int) []byte {
	if p.Marker < 0 {
		return appendWithoutBOMs(dst, p.Text[:end])
	}
	above := p.Marker
	if p.Directive >= 0 {
		above = p.Directive
	}
	return appendAfterMarker(appendWithoutBOMs(dst, p.Text[:above]), p.Text[p.Marker:end])
}

// appendAfterMarker appends text that opens with a marker, keeping that line only if it has a comment.
func appendAfterMarker(dst, text []byte) []byte {
	text = bytes.TrimLeft(text[min(len(text), len("---")):], " \t")
	if line, rest := split.CutLine(text); len(line) == 0 {
		text = rest
	}
	return endLine(appendWithoutBOMs(dst, text))
}

func appendWithoutBOMs(dst, text []byte) []byte {
	for part := range bytes.SplitSeq(text, []byte(split.BOM)) {
		dst = append(dst, part...)
	}
	return dst
}

// endLine ends the last line of text, if it has one, as the line before it ends.
func endLine(text []byte) []byte {
	start := split.LineStart(text, len(text))
	switch {
	case start == len(text):
		return text
	case bytes.HasSuffix(text[:start], []byte("\r\n")):
		return append(text, "\r\n"...)
	}
	return append(text, '\n')
}
