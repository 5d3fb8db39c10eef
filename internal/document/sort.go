package document

import (
	"bytes"
	"slices"
)

// WithSortedKeys returns a copy of n in which every mapping has its keys in the order of their bytes.
func (n Node) WithSortedKeys() Node {
	b := NewBuilder(n)
	b.copySorted(n)
	return b.Root()
}

func (b *Builder) copySorted(n Node) {
	if n.Len() == 0 {
		b.Copy(n)
		return
	}
	b.OpenLike(n)
	for item := range n.Items() {
		b.copySorted(item)
	}
	var values []Node
	for _, value := range n.Pairs() {
		values = append(values, value)
	}
	slices.SortFunc(values, func(a, b Node) int { return bytes.Compare(a.Key().Bytes(), b.Key().Bytes()) })
	for _, value := range values {
		b.Copy(value.Key())
		b.copySorted(value)
	}
	b.Close()
}
