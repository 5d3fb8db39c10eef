package emit

import (
	"bytes"
	"encoding/json"
	"strings"
	"unicode/utf8"

	"yamlsplit/internal/document"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/split"
	"yamlsplit/internal/syntax"
)

// KeepsMarker reports whether the document's text would mean something else without its "---".
func KeepsMarker(d *document.Document) bool {
	return d.Directive >= 0 || usesInheritedTags(d) ||
		d.ContentOnMarker() && cannotOpenLine(d.Text[d.Start:]) || resemblesJSONStream(d)
}

// cannotOpenLine reports whether text might pass for a marker, a directive or indentation in the first column.
func cannotOpenLine(text []byte) bool {
	first, _ := utf8.DecodeRune(text)
	return strings.ContainsRune("-.%", first) || syntax.IsOddSpace(first)
}

// usesInheritedTags reports whether the text may use a handle that an earlier document declared.
func usesInheritedTags(d *document.Document) bool {
	for line := range bytes.Lines(d.Inherited) {
		if handle := bytes.Fields(line)[1]; bytes.Contains(d.Text, handle) {
			return true
		}
	}
	return false
}

// resemblesJSONStream reports whether the document is one string folded from
// lines such as "1" and "2", which with no marker would be two documents.
func resemblesJSONStream(d *document.Document) bool {
	t, root := d.Root.Raw()
	if d.Marker < 0 || d.Root.Kind() != document.String || t.Nodes[root].Style != syntax.Plain {
		return false
	}
	line, _ := split.CutLine(d.Text[d.Start:d.End])
	return json.Valid(line) && !bytes.Equal(bytes.TrimSpace(line), d.Root.Bytes())
}

// Source appends the document's text as a file of its own: byte for byte,
// less the markers and byte order marks around it, and with its last line ended.
func Source(dst []byte, d *document.Document) []byte {
	if KeepsMarker(d) {
		dst = appendHeader(dst, d)
		if usesInheritedTags(d) {
			dst = append(append(dst, "%YAML 1.1\n"...), d.Inherited...)
		}
		dst = appendWithoutBOMs(dst, d.Text[:d.Start])
	} else {
		dst = Comments(dst, d)
		if start, onMarker := d.ContentLine(); !onMarker {
			dst = append(dst, d.Text[start:d.Start]...)
		}
	}
	dst = append(dst, d.Text[d.Start:d.End]...)
	return appendAfterMarker(endLine(dst), d.Text[d.End:])
}

// SourceView returns Source's text without a copy if, as usual, it is
// simply the end of the document's text. Otherwise it returns nil.
func SourceView(d *document.Document) []byte {
	text, hasMarker := bytes.CutPrefix(d.Text, []byte("---\n"))
	if hasMarker != (d.Marker >= 0) || KeepsMarker(d) || len(d.Header) > 0 || d.End < len(d.Text) ||
		!bytes.HasSuffix(text, []byte("\n")) || bytes.Contains(d.Text[:d.Start], []byte(split.BOM)) {
		return nil
	}
	return text
}

// Comments appends the comments above the document's content.
func Comments(dst []byte, d *document.Document) []byte {
	start, _ := d.ContentLine()
	return appendPrologue(appendHeader(dst, d), &d.Piece, start)
}

func appendHeader(dst []byte, d *document.Document) []byte {
	for _, p := range d.Header {
		end := p.End
		if marker := max(p.Marker, 0); isSwitchedOff(p.Text[marker:]) {
			end = marker
		}
		dst = endLine(appendPrologue(dst, &p, end))
	}
	return dst
}

// isSwitchedOff reports whether comments are what Helm leaves of a template that rendered nothing.
// Helm names a path there, where a person who credits a source gives a URL.
func isSwitchedOff(comments []byte) bool {
	_, rest, found := bytes.Cut(comments, []byte(problem.SourceComment))
	source, _ := split.CutLine(rest)
	return found && !bytes.Contains(source, []byte("://"))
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
