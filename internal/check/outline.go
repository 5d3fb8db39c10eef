package check

import (
	"bytes"
	"slices"

	"yamlsplit/internal/document"
	"yamlsplit/internal/repo"
)

// outline says where each node of an object stands. It is made once, so that many faults take linear time.
type outline struct {
	steps       map[document.Node]step
	hasVariable map[document.Node]bool // at any depth
}

// step leads from a node to the one that holds it.
type step struct {
	parent document.Node
	key    document.Node // missing for an item of a list
	index  int
	name   document.Node // of an item
}

func newOutline(root document.Node) *outline {
	o := &outline{map[document.Node]step{}, map[document.Node]bool{}}
	o.add(root)
	return o
}

// add reports whether the node gives a variable to those above it. Text of several lines is a script, and does not.
func (o *outline) add(n document.Node) (hasVariable bool) {
	if repo.HasVariable(n.Bytes()) {
		o.hasVariable[n] = true
		return bytes.Count(n.Bytes(), []byte("\n")) <= 1
	}
	addChild := func(child document.Node, to step) {
		o.steps[child] = to
		if o.add(child) {
			o.hasVariable[n] = true
		}
	}
	index := 0
	for item := range n.Items() {
		addChild(item, step{parent: n, index: index, name: item.Get("name")})
		index++
	}
	for key, value := range n.Pairs() {
		addChild(key, step{parent: n, key: key})
		addChild(value, step{parent: n, key: key})
	}
	return o.hasVariable[n]
}

// locate returns the keys and the items that lead to a node. A key is located as its value is.
func (o *outline) locate(n document.Node) (field repo.Field, items []repo.Item) {
	var path []step
	for at, found := o.steps[n]; found; at, found = o.steps[at.parent] {
		path = append(path, at)
	}
	for _, at := range slices.Backward(path) {
		if at.key.Kind() == document.Missing {
			items = append(items, repo.Item{Depth: len(field), Index: at.index, Name: shortText(at.name)})
		} else {
			field = append(field, shortText(at.key))
		}
	}
	return field, items
}
