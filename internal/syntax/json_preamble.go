package syntax

import (
	"bytes"
	"encoding/json"

	"yamlsplit/internal/problem"
	"yamlsplit/internal/split"
)

// This file finds a program's message above JSON values. To YAML the two are one string, or an error further down.

// strayText returns that problem, if the document has it. Fault is what reading the document gave.
func (t *Tree) strayText(prob *problem.Problem) *problem.Problem {
	var found bool
	switch {
	case t.InJSONStream():
	case prob != nil:
		found = prob.Rule == problem.Syntax && t.failedOverJSON(prob)
	case t.Nodes[0].Kind == String && t.Nodes[0].Style == Plain && t.Nodes[0].Tag == NoTag:
		found = foldsJSON(t.Src[t.Start:])
	}
	if !found {
		return nil
	}
	return t.SyntaxProblem(t.Start, "text that is not JSON stands before a JSON value",
		`keep messages out of the pipe: look for "2>&1"; if all this is one string, put it in quotes`)
}

// foldsJSON reports whether a plain scalar's later lines are JSON. One number or word alone may be prose.
func foldsJSON(text []byte) bool {
	first, rest := split.CutLine(text)
	isMessage, values := !json.Valid(first), 0
	for len(rest) > 0 {
		var line []byte
		line, rest = split.CutLine(rest)
		line = bytes.TrimSpace(line)
		isValue := isMessage && json.Valid(line)
		if isValue {
			values++
		}
		if opensJSON(line) || values > 1 || isValue && line[0] == '"' {
			return true
		}
	}
	return false
}

// failedOverJSON reports whether only messages stand above a line that opens JSON, near the problem.
func (t *Tree) failedOverJSON(prob *problem.Problem) bool {
	const mostMessages = 20
	line, rest := split.CutLine(t.Src[t.Start:])
	first, onlyProse := t.Place(t.Start).Line, true
	for number := first; number <= min(prob.Line, first+mostMessages) && mayBeMessage(line); number++ {
		onlyProse = onlyProse && !bytes.Contains(line, []byte(": "))
		line, rest = split.CutLine(rest)
		if opensJSON(line) { // below "WARN: text", which is YAML too, the JSON itself must be the problem
			return onlyProse || prob.Line == number+1 && prob.Column == 1
		}
	}
	return false
}

// mayBeMessage takes a line that is empty or begins with a word, or with one in brackets such as "[INFO]".
func mayBeMessage(line []byte) bool {
	word := bytes.TrimPrefix(line, []byte("["))
	return len(line) == 0 || len(word) > 0 && !Indicators[word[0]] && !bytes.ContainsAny(line[len(line)-1:], ":[{") &&
		(len(word) == len(line) || bytes.Contains(word, []byte("] ")))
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
