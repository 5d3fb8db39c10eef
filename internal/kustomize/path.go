package kustomize

import (
	"cmp"
	"slices"
	"sort"
	"strconv"
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/problem"
)

// This file finds the path of a field in a build's output, and follows it in the text of a step.

// hop is a step from a collection in the output to one of its values.
type hop struct {
	key   string
	index int // -1 in a mapping
	value document.Node
}

type path []hop

// pathTo returns the way to the value at a place, and whether the place is that of its key.
func pathTo(n document.Node, at problem.Place) (p path, isKey bool) {
	isReached := func(n document.Node) bool {
		place := n.Place()
		return cmp.Or(place.Line-at.Line, place.Column-at.Column) <= 0
	}
	for {
		var hops []hop
		for key, value := range n.Pairs() {
			hops = append(hops, hop{key.Text(), -1, value})
		}
		for item := range n.Items() {
			hops = append(hops, hop{"", len(hops), item})
		}
		count := sort.Search(len(hops), func(i int) bool { return !isReached(hops[i].start()) })
		if count == 0 {
			return p, false
		}
		p = append(p, hops[count-1])
		n = hops[count-1].value
		if hops[count-1].index < 0 && (!isReached(n) || n.Key().Place() == at) {
			return p, true
		}
	}
}

func (h hop) start() document.Node {
	if h.index < 0 {
		return h.value.Key()
	}
	return h.value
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

func findItem(list document.Node, h hop, byPosition bool) document.Node {
	items := slices.Collect(list.Items())
	var atIndex document.Node
	if h.index < len(items) {
		atIndex = items[h.index]
	}
	// Of two items that are alike, the one in the same position is meant.
	items = slices.Insert(items, 0, atIndex)
	if i := slices.IndexFunc(items, func(item document.Node) bool { return isEqual(item, h.value) }); i >= 0 {
		return items[i]
	}
	if i := slices.IndexFunc(items, func(item document.Node) bool { return isSameItem(item, h.value) }); i >= 0 {
		return items[i]
	}
	if byPosition {
		return atIndex
	}
	return document.Node{}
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
		return match{node: firstKey(s.node)}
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
	return match{node: firstKey(s.node), depth: 1}
}
