package render

import (
	"bytes"

	"yamlsplit/internal/document"
)

// This file finds the path of a field in an output, and follows it in the text that the output was made from.

// Hop is a step from a collection in the output to one of its values.
type Hop struct {
	Key   string
	Index int // -1 in a mapping
	Value document.Node
}

// Path is the way from the root of an object to one of its values.
type Path []Hop

// PathTo returns the way to a node of an object.
func PathTo(root, n document.Node) Path {
	p, _ := pathTo(root, n.Offset())
	for len(p) > 0 && p[len(p)-1].Value != n { // a mapping begins where its first key does
		p = p[:len(p)-1]
	}
	return p
}

// pathTo returns the way to the value at an offset, and whether the offset is that of its key.
func pathTo(n document.Node, offset int) (p Path, isKey bool) {
	for {
		last := Hop{Index: -1}
		for key, value := range n.Pairs() {
			if key.Offset() <= offset {
				last.Value = value
			}
		}
		for item := range n.Items() {
			if item.Offset() <= offset {
				last = Hop{Index: last.Index + 1, Value: item}
			}
		}
		n = last.Value
		switch {
		case n.Kind() == document.Missing:
			return p, false
		case last.Index >= 0:
			p = append(p, last)
		default:
			p = append(p, Hop{n.Key().Text(), -1, n})
			if offset < n.Offset() {
				return p, true
			}
		}
	}
}

// Value returns the node that the path leads to.
func (p Path) Value(root document.Node) document.Node {
	if len(p) == 0 {
		return root
	}
	return p[len(p)-1].Value
}

// Match is how far a path leads in some source.
type Match struct {
	Node  document.Node
	Depth int  // the hops that it has
	IsKey bool // Node is the value of the last of them, in a mapping
}

// Descend follows the rest of a path. Only a whole object's items keep their positions.
func Descend(m Match, p Path, byPosition bool) Match {
	for _, h := range p[m.Depth:] {
		next := m.Node.Get(h.Key)
		if h.Index >= 0 {
			next = findItem(m.Node, h, byPosition)
		}
		if next.Kind() == document.Missing {
			break
		}
		m = Match{next, m.Depth + 1, h.Index < 0}
	}
	return m
}

// mergeKeys tell the items of Kubernetes' lists apart.
var mergeKeys = []string{"mountPath", "containerPort", "port", "name", "devicePath", "ip", "topologyKey", "type"}

func findItem(list document.Node, h Hop, byPosition bool) (found document.Node) {
	index := 0
	for item := range list.Items() {
		if index == h.Index {
			found = item
		}
		index++
	}
	// Of two items that are alike, the one in the same position is meant.
	for _, isAlike := range []func(written, built document.Node) bool{IsEqual, IsSameItem} {
		if isAlike(found, h.Value) {
			return found
		}
		for item := range list.Items() {
			if IsSameItem(item, h.Value) && isAlike(item, h.Value) {
				return item
			}
		}
	}
	if !byPosition {
		return document.Node{}
	}
	return found
}

// IsSameItem reports whether a written item of a list became a built one, by the key on which lists are merged.
func IsSameItem(written, built document.Node) bool {
	for _, key := range mergeKeys {
		if !built.Get(key).IsNull() {
			return IsEqual(written.Get(key), built.Get(key))
		}
	}
	return IsEqual(written, built)
}

// IsEqual reports whether two nodes have the same value. A scalar's type does not count.
func IsEqual(a, b document.Node) bool {
	if a.Kind() < document.Sequence && b.Kind() < document.Sequence {
		return a.Kind() != document.Missing && bytes.Equal(a.Bytes(), b.Bytes())
	}
	return a.Kind() == b.Kind() && a.Digest() == b.Digest()
}

// Spot returns where a match stands for a field: at the value, or at the key if the field is a key or is not there.
func (m Match) Spot(f Field) Spot {
	if m.IsKey && (f.IsKey || m.Depth < len(f.Path)) {
		return At(m.Node.Key())
	}
	return At(m.Node)
}
