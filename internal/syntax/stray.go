package syntax

import (
	"bytes"
	"encoding/json"

	"yamlsplit/internal/problem"
	"yamlsplit/internal/split"
)

// strayText finds a program's message above JSON values. To YAML the two are
// one string, or an error further down. Fault is what reading them gave.
func (t *Tree) strayText(fault *problem.Problem) *problem.Problem {
	isString := fault == nil && t.Nodes[0].Kind == String && t.Nodes[0].Style == Plain && t.Nodes[0].Tag == NoTag
	if fault == nil && !isString || t.InJSONStream() {
		return nil
	}
	line, rest := split.CutLine(t.Src[t.Start:])
	for number := t.Place(t.Start).Line; fault == nil || number <= fault.Line; number++ {
		if !isString && !isProse(line) || len(rest) == 0 {
			break
		}
		line, rest = split.CutLine(rest)
		if opensJSON(line) {
			return t.SyntaxProblem(t.Start, "text that is not JSON stands before a JSON value",
				`keep messages out of the pipe: look for "2>&1"; if all this is one string, put it in quotes`)
		}
	}
	return nil
}

// isProse reports whether a line has none of YAML's structure.
func isProse(line []byte) bool {
	line = bytes.TrimSpace(line)
	return len(line) == 0 ||
		!Indicators[line[0]] && !bytes.Contains(line, []byte(": ")) && !bytes.HasSuffix(line, []byte(":"))
}

// opensJSON reports whether a line begins as programs print a JSON object or array.
func opensJSON(line []byte) bool {
	line = bytes.TrimRight(line, " \t")
	if len(line) == 0 || line[0] != '{' && line[0] != '[' {
		return false
	}
	inside := bytes.TrimLeft(line, "[{ ")
	return len(inside) == 0 || inside[0] == '"' || json.Valid(line)
}
