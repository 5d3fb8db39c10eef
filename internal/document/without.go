package document

import "slices"

// Without returns a copy of n less some nodes below it, each an item or a mapping's value with its key.
// A collection that this empties goes too. Nodes that are Missing are ignored.
func (n Node) Without(nodes []Node) Node {
	gone := make([]int, 0, len(nodes))
	for _, node := range nodes {
		if node.t == n.t {
			gone = append(gone, node.i)
		}
	}
	slices.Sort(gone)
	b := NewBuilder(n)
	b.copyWithout(n, gone)
	return b.Root()
}

// copyWithout takes the sorted indices of the nodes to leave out.
func (b *Builder) copyWithout(n Node, gone []int) {
	if !n.holdsAny(gone) {
		b.Copy(n)
		return
	}
	b.OpenLike(n)
	for key, value := range n.Pairs() {
		if !value.vanishes(gone) {
			b.Copy(key)
			b.copyWithout(value, gone)
		}
	}
	for item := range n.Items() {
		if !item.vanishes(gone) {
			b.copyWithout(item, gone)
		}
	}
	b.Close()
}

func (n Node) holdsAny(indices []int) bool {
	first, _ := slices.BinarySearch(indices, n.i+1)
	return first < len(indices) && indices[first] < n.i+n.node().Span()
}

func (n Node) vanishes(gone []int) bool {
	if _, isGone := slices.BinarySearch(gone, n.i); isGone || !n.holdsAny(gone) {
		return isGone
	}
	for _, value := range n.Pairs() {
		if !value.vanishes(gone) {
			return false
		}
	}
	for item := range n.Items() {
		if !item.vanishes(gone) {
			return false
		}
	}
	return true
}
