package kustomize

import (
	"slices"
	"strconv"
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/render"
)

// This file follows the path of a built field in the text of a step.

func isIdentity(p render.Path) bool {
	return len(p) == 1 && p[0].Key != "spec" || len(p) == 2 && p[0].Key == "metadata" && p[1].Key == "namespace"
}

// follow finds a path of the output in the step's own text.
func (s *step) follow(p render.Path) (m render.Match) {
	switch s.kind {
	case generator:
		return s.followGenerator(p)
	case jsonPatch:
		for op := range s.node.Items() {
			keys := pointerKeys(op)
			if len(keys) == 0 || op.Get("op").Is("test") || op.Get("op").Is("remove") {
				continue
			}
			found := render.Match{Node: op.Get("path"), Depth: commonHops(p, keys, op)}
			if found.Depth < len(keys) {
				continue
			}
			if value := op.Get("value"); value.Kind() != document.Missing {
				found = render.Descend(render.Match{Node: value, Depth: found.Depth}, p, false)
			}
			if found.Depth >= m.Depth {
				m = found
			}
		}
		return m
	default:
		return render.Descend(render.Match{Node: s.node}, p, s.kind == object)
	}
}

var (
	escapePointer   = strings.NewReplacer("~", "~0", "/", "~1")
	unescapePointer = strings.NewReplacer("~1", "/", "~0", "~")
)

func pointerKeys(op document.Node) []string { return strings.Split(op.Get("path").Text(), "/")[1:] }

// commonHops returns how far a path agrees with the keys of an operation.
// A later patch may have moved an item, so its position need not agree if the operation's value is there.
func commonHops(p render.Path, keys []string, op document.Node) int {
	hasValue := len(keys) <= len(p) && render.IsSameItem(op.Get("value"), p[len(keys)-1].Value)
	for i, key := range keys[:min(len(keys), len(p))] {
		agrees := unescapePointer.Replace(key) == p[i].Key
		if p[i].Index >= 0 {
			agrees = hasValue || key == strconv.Itoa(p[i].Index)
		}
		if !agrees {
			return i
		}
	}
	return min(len(keys), len(p))
}

// followGenerator finds the literal or file of a key, or else the field of the same name.
func (s *step) followGenerator(p render.Path) render.Match {
	if len(p) == 0 {
		return render.Match{Node: s.node.FirstKey()}
	}
	last := p[len(p)-1].Key
	for _, n := range slices.Concat(valuesAt(s.node, "literals"), valuesAt(s.node, "files")) {
		if key, _, _ := strings.Cut(n.Text(), "="); key == last || strings.HasSuffix(key, "/"+last) {
			return render.Match{Node: n, Depth: len(p)}
		}
	}
	if n := get(s.node, last); len(p) == 1 && last == "type" || len(p) == 2 && p[0].Key == "metadata" {
		if !n.IsNull() {
			return render.Match{Node: n, Depth: len(p)}
		}
	}
	if len(p) == 3 && p[0].Key == "metadata" && !get(s.node, "options").Get(p[1].Key, last).IsNull() {
		return render.Match{Node: get(s.node, "options").Get(p[1].Key, last), Depth: len(p), IsKey: true}
	}
	return render.Match{Node: s.node.FirstKey(), Depth: 1}
}
