package document

import (
	"slices"

	"yamlsplit/internal/syntax"
)

// shelf holds the nodes and the decoded text of several trees, in memory that is used again.
type shelf struct {
	trees []*tree
	nodes []syntax.Node
	arena []byte
	size  int // of its trees, in bytes
}

// add gives a tree a copy of some content.
func (s *shelf) add(t *tree, content *syntax.Tree) {
	s.trees = append(s.trees, t)
	s.size += sizeOf(content)
	t.Nodes = appendCopy(&s.nodes, content.Nodes)
	t.Arena = appendCopy(&s.arena, content.Arena)
}

func sizeOf(t *syntax.Tree) int { return nodeSize*len(t.Nodes) + len(t.Arena) }

func appendCopy[T syntax.Node | byte](store *[]T, items []T) []T {
	if len(items) > cap(*store)-len(*store) { // the earlier trees keep the old array, so nothing is moved
		*store = make([]T, 0, 2*cap(*store)+len(items))
	}
	start := len(*store)
	*store = append(*store, items...)
	return slices.Clip((*store)[start:])
}

// empty leaves each tree with no nodes, so that a stale one panics.
func (s *shelf) empty() {
	for _, t := range s.trees {
		t.Spare()
	}
	clear(s.trees)
	*s = shelf{s.trees[:0], s.nodes[:0], s.arena[:0], 0}
}
