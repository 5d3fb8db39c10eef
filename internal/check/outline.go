package check

import (
	"bytes"
	"slices"
	"sort"

	"yamlsplit/internal/document"
	"yamlsplit/internal/repo"
)

// outline says where the nodes of an object stand. It looks only along the way
// to each fault, and remembers what it saw, so that one fault and many are both cheap.
type outline struct {
	root      document.Node
	children  map[document.Node][]child
	variables map[document.Node]bool
}

// child is a mapping's key and value, or a list's item.
type child struct {
	key, value document.Node
	first      int // the position of the first of the two
}

func newOutline(root document.Node) *outline {
	return &outline{root, map[document.Node][]child{}, map[document.Node]bool{}}
}

// position grows in the order of the text. Unlike an offset, it tells apart the copies that an alias makes.
func position(n document.Node) int {
	_, index := n.Raw()
	return index
}

func (o *outline) childrenOf(n document.Node) []child {
	children, known := o.children[n]
	if known {
		return children
	}
	for item := range n.Items() {
		children = append(children, child{value: item, first: position(item)})
	}
	for key, value := range n.Pairs() {
		children = append(children, child{key, value, position(key)})
	}
	o.children[n] = children
	return children
}

// locate returns the keys and the items that lead to a node. A key is located as its value is.
func (o *outline) locate(n document.Node) (field repo.Field, items []repo.Item) {
	for at := o.root; at != n; {
		children := o.childrenOf(at)
		i := sort.Search(len(children), func(i int) bool { return children[i].first > position(n) }) - 1
		if i < 0 { // it is no part of the object, but a default from a CRD
			return nil, nil
		}
		next := children[i]
		if at.Kind() == document.Sequence {
			items = append(items, repo.Item{Depth: len(field), Index: i, Name: o.nameOf(next.value)})
		} else {
			field = append(field, shortText(next.key))
		}
		if next.key == n {
			break
		}
		at = next.value
	}
	return field, items
}

func (o *outline) nameOf(item document.Node) string {
	const reach = 100 // keys: an item with more is not one that a patch picks by name
	pairs := o.childrenOf(item)
	pairs = pairs[:min(len(pairs), reach)]
	if i := slices.IndexFunc(pairs, func(c child) bool { return c.key.Is("name") }); i >= 0 {
		return shortText(pairs[i].value)
	}
	return ""
}

// hasVariable looks at any depth. Text of several lines below the node is a script, whose variables are its own.
func (o *outline) hasVariable(n document.Node) bool {
	if n.Kind() < document.Sequence {
		return repo.HasVariable(n.Bytes())
	}
	found, known := o.variables[n]
	if known {
		return found
	}
	for inner := range n.Scalars() {
		if repo.HasVariable(inner.Bytes()) && bytes.Count(inner.Bytes(), []byte("\n")) <= 1 {
			found = true
			break
		}
	}
	o.variables[n] = found
	return found
}
