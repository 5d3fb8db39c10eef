package syntax

import (
	"bytes"
	"iter"

	"yamlsplit/internal/problem"
	"yamlsplit/internal/split"
)

// checkFrame checks what lies around a document's content, which no reader sees.
func (t *Tree) checkFrame(chars survey) *problem.Problem {
	if chars.invalid >= 0 {
		return t.badCharacter(chars.invalid)
	}
	if t.InJSONStream() && !t.JSON && t.Start < t.End && t.Text[t.Start] != '{' && t.Text[t.Start] != '[' {
		return t.SyntaxProblem(t.Start, "text that is not JSON follows a JSON value", `delete it, or put a "---" line before it`)
	}
	if t.End < len(t.Text) {
		if rest := bytes.TrimSpace(t.Text[t.End+len("..."):]); len(rest) > 0 && rest[0] != '#' {
			return t.SyntaxProblem(t.End, `only a comment may follow "..." on its line`, "move the text to the next line")
		}
	}
	return t.checkDirectives()
}

func (t *Tree) checkDirectives() *problem.Problem {
	if t.Directive >= 0 && t.Marker < 0 {
		return t.SyntaxProblem(t.Directive, `a line that starts with "%" is a directive, and needs a "---" line after it`,
			`add "---", or quote the text`)
	}
	versioned := false
	for offset, line := range t.directives() {
		line, _, _ = bytes.Cut(bytes.ReplaceAll(line, []byte("\t"), []byte(" ")), []byte(" #"))
		words := bytes.Fields(line)
		if string(words[0]) != "%YAML" {
			continue // %TAG is yaml.v3's to read, and YAML says to ignore the rest
		}
		if versioned || len(words) != 2 || string(bytes.TrimRight(words[1], "0123456789")) != "1." {
			return t.SyntaxProblem(offset, "a document takes one %YAML directive, for version 1.x", `write "%YAML 1.2", or delete the line`)
		}
		versioned = true
	}
	return nil
}

// directives yields each directive's offset and line.
func (t *Tree) directives() iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		if t.Directive < 0 {
			return
		}
		for rest := t.Text[t.Directive:t.Marker]; len(rest) > 0; {
			rest = bytes.TrimPrefix(rest, []byte(split.BOM))
			offset := t.Marker - len(rest)
			var line []byte
			if line, rest = split.CutLine(rest); bytes.HasPrefix(line, []byte("%")) && !yield(offset, line) {
				return
			}
		}
	}
}
