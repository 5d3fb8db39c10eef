package syntax

import (
	"bytes"

	"yamlsplit/internal/bytescan"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/split"
)

var inJSONToken = bytescan.Set("{}[],: \t\r\n0123456789+-.eE" + "true" + "false" + "null")

// jsonComment finds a "//" or "/*" comment in what is otherwise JSON. YAML would
// refuse it further on or, worse, take it for part of a key or value.
func (t *Tree) jsonComment() *problem.Problem {
	text := t.Text[:t.End]
	if c := text[t.Start]; c != '{' && c != '[' && c != '/' {
		return nil
	}
	at := skipJSONTokens(text, t.Start)
	line, rest := split.CutLine(text[at:])
	opensLine := len(bytes.TrimSpace(t.LineAt(at).Before)) == 0
	isComment := bytes.HasPrefix(line, []byte("/*")) && bytes.Contains(text[at+2:], []byte("*/")) ||
		bytes.HasPrefix(line, []byte("// ")) || bytes.HasPrefix(line, []byte("//")) && (opensLine || !closes(line))
	if !isComment || at == t.Start && !t.InJSONStream() && !hasJSONLine(rest) {
		return nil
	}
	return t.SyntaxProblem(at, JSONComment, `delete it, or begin it with "#" as in YAML`)
}

// JSONComment is the message about a comment in JSON.
const JSONComment = "a comment, which JSON does not allow"

// closes reports whether a line goes on as a value in brackets would, such as //host/share.
func closes(line []byte) bool { return bytes.ContainsAny(line, "]},") }

func hasJSONLine(text []byte) bool {
	for line := range bytes.Lines(text) {
		if opensJSON(bytes.TrimSpace(line)) {
			return true
		}
	}
	return false
}

// skipJSONTokens returns the offset of the first byte outside strings that JSON has no use for.
func skipJSONTokens(text []byte, i int) int {
	for inString := false; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"':
			inString = !inString
		case inString && c == '\\':
			i++
		case inString && c == '\n', !inString && !inJSONToken[c]:
			return i
		}
	}
	return len(text)
}
