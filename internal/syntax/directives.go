package syntax

import (
	"bytes"
	"cmp"

	"yamlsplit/internal/problem"
	"yamlsplit/internal/split"
)

// checkFrame checks what lies around a document's content, which no reader sees.
func (t *Tree) checkFrame(chars survey) *problem.Problem {
	if chars.invalid >= 0 {
		return t.badCharacter(chars.invalid)
	}
	if t.InJSONStream() && !t.JSON && t.Start < t.End && t.Text[t.Start] != '{' && t.Text[t.Start] != '[' {
		return cmp.Or(t.jsonComment(), t.SyntaxProblem(t.Start, "text that is not JSON follows a JSON value",
			`delete it, or put a "---" line before it`))
	}
	if t.End < len(t.Text) {
		if rest := bytes.TrimSpace(t.Text[t.End+len("..."):]); len(rest) > 0 && rest[0] != '#' {
			return t.SyntaxProblem(t.End, `only a comment may follow "..." on its line`,
				"move the text to the next line")
		}
	}
	return t.checkDirectives()
}

func (t *Tree) checkDirectives() *problem.Problem {
	if t.Directive >= 0 && t.Marker < 0 {
		return t.SyntaxProblem(t.Directive,
			`a line that starts with "%" is a directive, and needs a "---" line after it`,
			`add "---", or quote the text`)
	}
	versioned, tagBytes := false, 0
	for offset, line := range t.Directives() {
		if bytes.HasPrefix(line, []byte("%TAG")) {
			tagBytes += len(line)
		}
		if tagBytes > split.MaxTagDirectives {
			return t.SyntaxProblem(offset,
				"the %TAG directives are over the limit of "+problem.Size(split.MaxTagDirectives),
				"delete those that the document does not use")
		}
		line, _, _ = bytes.Cut(bytes.ReplaceAll(line, []byte("\t"), []byte(" ")), []byte(" #"))
		words := bytes.Fields(line)
		if string(words[0]) != "%YAML" {
			continue // %TAG is for the readers, and YAML says to ignore the rest
		}
		if versioned || len(words) != 2 || string(bytes.TrimRight(words[1], "0123456789")) != "1." {
			return t.SyntaxProblem(offset, "a document takes one %YAML directive, for version 1.x",
				`write "%YAML 1.2", or delete the line`)
		}
		versioned = true
	}
	return nil
}

// contentLine returns where the first line of what is being read begins, and whether it is the marker's.
func (t *Tree) contentLine() (offset int, onMarker bool) {
	if t.content.depth > 0 {
		return t.content.From, false
	}
	return t.ContentLine()
}

// hasValidFrame reports whether Read would find no problem in what lies around a piece's content.
func hasValidFrame(p *split.Piece) bool {
	t := Tree{Origin: &problem.Origin{Input: problem.Input{Piece: *p}}}
	above, below := surveyText(p.Text[:p.Start], 0), surveyText(p.Text, p.End)
	return max(above.unprintable, above.unusual, below.unprintable, below.unusual, below.invalid) < 0 &&
		t.checkFrame(above) == nil
}
