package document

import (
	"bytes"
	"iter"

	"yamlsplit/internal/problem"
	"yamlsplit/internal/split"
)

// checkFrame checks what lies around a document's content, which no reader sees.
func (d *Document) checkFrame(chars survey) *problem.Problem {
	if chars.invalid >= 0 {
		return d.badCharacter(chars.invalid)
	}
	if d.InJSONStream() && !d.JSON && d.Start < d.End && d.Text[d.Start] != '{' && d.Text[d.Start] != '[' {
		return d.fail(d.Start, "text that is not JSON follows a JSON value", `delete it, or put a "---" line before it`)
	}
	if d.End < len(d.Text) {
		if rest := bytes.TrimSpace(d.Text[d.End+len("..."):]); len(rest) > 0 && rest[0] != '#' {
			return d.fail(d.End, `only a comment may follow "..." on its line`, "move the text to the next line")
		}
	}
	return d.checkDirectives()
}

func (d *Document) checkDirectives() *problem.Problem {
	if d.Directive >= 0 && d.Marker < 0 {
		return d.fail(d.Directive, `a line that starts with "%" is a directive, and needs a "---" line after it`,
			`add "---", or quote the text`)
	}
	versioned := false
	for offset, line := range d.directives() {
		line, _, _ = bytes.Cut(bytes.ReplaceAll(line, []byte("\t"), []byte(" ")), []byte(" #"))
		words := bytes.Fields(line)
		if string(words[0]) != "%YAML" {
			continue // %TAG is yaml.v3's to read, and YAML says to ignore the rest
		}
		if versioned || len(words) != 2 || string(bytes.TrimRight(words[1], "0123456789")) != "1." {
			return d.fail(offset, "a document takes one %YAML directive, for version 1.x", `write "%YAML 1.2", or delete the line`)
		}
		versioned = true
	}
	return nil
}

// directives yields each directive's offset and line.
func (d *Document) directives() iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		if d.Directive < 0 {
			return
		}
		for rest := d.Text[d.Directive:d.Marker]; len(rest) > 0; {
			rest = bytes.TrimPrefix(rest, []byte(split.BOM))
			offset := d.Marker - len(rest)
			var line []byte
			if line, rest = split.CutLine(rest); bytes.HasPrefix(line, []byte("%")) && !yield(offset, line) {
				return
			}
		}
	}
}

// contentLine returns where the first line of content begins, and whether it is the marker's.
func (d *Document) contentLine() (offset int, onMarker bool) {
	offset = split.LineStart(d.Text, d.Start)
	if offset <= d.Marker {
		return d.Marker, true
	}
	if bytes.HasPrefix(d.Text[offset:d.Start], []byte(split.BOM)) {
		offset += len(split.BOM)
	}
	return offset, false
}

// ContentOnMarker reports whether the content begins on the line of the "---".
func (d *Document) ContentOnMarker() bool {
	_, onMarker := d.contentLine()
	return onMarker && d.Start < d.End
}
