package kustomize

import (
	"slices"
	"strconv"
	"strings"

	"yamlsplit/internal/document"
)

// This file finds the path of a field in a build's output, and follows it in the text of a step.

// hop is a step from a collection in the output to one of its values.
type hop struct {
	key   string
	index int // -1 in a mapping
	value document.Node
}

type path []hop

// pathTo returns the way to the value at an offset, and whether the offset is that of its key.
func pathTo(n document.Node, offset int) (p path, isKey bool) {
	for {
		last := hop{index: -1}
		for key, value := range n.Pairs() {
			if key.Offset() <= offset {
				last.value = value
			}
		}
		for item := range n.Items() {
			if item.Offset() <= offset {
				last = hop{index: last.index + 1, value: item}
			}
		}
		n = last.value
		switch {
		case n.Kind() == document.Missing:
			return p, false
		case last.index >= 0:
			p = append(p, last)
		default:
			p = append(p, hop{n.Key().Text(), -1, n})
			if offset < n.Offset() {
				return p, true
			}
		}
	}
}

func (p path) value(root document.Node) document.Node {
	if len(p) == 0 {
		return root
	}
	return p[len(p)-1].value
}

func (p path) isIdentity() bool {
	return len(p) == 1 && p[0].key != "spec" || len(p) == 2 && p[0].key == "metadata" && p[1].key == "namespace"
}

// match is how far a path leads in one step's text.
type match struct {
	node  document.Node
	depth int  // the hops that it has
	isKey bool // node is the value of the last of them, in a mapping
}

// follow finds a path of the output in the step's own text.
func (s *step) follow(p path) (m match) {
	switch s.kind {
	case generator:
		return s.followGenerator(p)
	case jsonPatch:
		for op := range s.node.Items() {
			keys := pointerKeys(op)
			if len(keys) == 0 || op.Get("op").Is("test") || op.Get("op").Is("remove") {
				continue
			}
			found := match{node: op.Get("path"), depth: p.commonHops(keys, op)}
			if found.depth < len(keys) {
				continue
			}
			if value := op.Get("value"); value.Kind() != document.Missing {
				found = descend(match{node: value, depth: found.depth}, p, false)
			}
			if found.depth >= m.depth {
				m = found
			}
		}
		return m
	default:
		return descend(match{node: s.node}, p, s.kind == object)
	}
}

// descend follows the rest of a path. Only a whole object's items keep their positions.
func descend(m match, p path, byPosition bool) match {
	for _, h := range p[m.depth:] {
		next := m.node.Get(h.key)
		if h.index >= 0 {
			next = findItem(m.node, h, byPosition)
		}
		if next.Kind() == document.Missing {
			break
		}
		m = match{next, m.depth + 1, h.index < 0}
	}
	return m
}

// mergeKeys tell the items of Kubernetes' lists apart.
var mergeKeys = []string{"mountPath", "containerPort", "port", "name", "devicePath", "ip", "topologyKey", "type"}

func findItem(list document.Node, h hop, byPosition bool) (found document.Node) {
	index := 0
	for item := range list.Items() {
		if index == h.index {
			found = item
		}
		index++
	}
	// Of two items that are alike, the one in the same position is meant.
	for _, isAlike := range []func(written, built document.Node) bool{isEqual, isSameItem} {
		if isAlike(found, h.value) {
			return found
		}
		for item := range list.Items() {
			if isSameItem(item, h.value) && isAlike(item, h.value) {
				return item
			}
		}
	}
	if !byPosition {
		return document.Node{}
	}
	return found
}

func isSameItem(written, built document.Node) bool {
	for _, key := range mergeKeys {
		if !built.Get(key).IsNull() {
			return isEqual(written.Get(key), built.Get(key))
		}
	}
	return isEqual(written, built)
}

var (
	escapePointer   = strings.NewReplacer("~", "~0", "/", "~1")
	unescapePointer = strings.NewReplacer("~1", "/", "~0", "~")
)

func pointerKeys(op document.Node) []string { return strings.Split(op.Get("path").Text(), "/")[1:] }

// commonHops returns how far a path agrees with the keys of an operation.
// A later patch may have moved an item, so its position need not agree if the operation's value is there.
func (p path) commonHops(keys []string, op document.Node) int {
	hasValue := len(keys) <= len(p) && isSameItem(op.Get("value"), p[len(keys)-1].value)
	for i, key := range keys[:min(len(keys), len(p))] {
		agrees := unescapePointer.Replace(key) == p[i].key
		if p[i].index >= 0 {
			agrees = hasValue || key == strconv.Itoa(p[i].index)
		}
		if !agrees {
			return i
		}
	}
	return min(len(keys), len(p))
}

// followGenerator finds the literal or file of a key, or else the field of the same name.
func (s *step) followGenerator(p path) match {
	if len(p) == 0 {
		return match{node: s.node.FirstKey()}
	}
	last := p[len(p)-1].key
	for _, n := range slices.Concat(valuesAt(s.node, "literals"), valuesAt(s.node, "files")) {
		if key, _, _ := strings.Cut(n.Text(), "="); key == last || strings.HasSuffix(key, "/"+last) {
			return match{node: n, depth: len(p)}
		}
	}
	if n := get(s.node, last); len(p) == 1 && last == "type" || len(p) == 2 && p[0].key == "metadata" {
		if !n.IsNull() {
			return match{node: n, depth: len(p)}
		}
	}
	if len(p) == 3 && p[0].key == "metadata" && !get(s.node, "options").Get(p[1].key, last).IsNull() {
		return match{get(s.node, "options").Get(p[1].key, last), len(p), true}
	}
	return match{node: s.node.FirstKey(), depth: 1}
}
