package document

import (
	"fmt"
	"iter"
	"slices"
	"strconv"

	"yamlsplit/internal/syntax"
)

// This file gives every mapping distinct string keys: it applies merges and
// drops repeats. Each node is copied once, however deeply merges nest.

func (t *tree) isMergeKey(n *syntax.Node) bool {
	return n.Size == 2 && (n.Tag == syntax.NoTag && n.Style == syntax.Plain || n.Tag == syntax.MergeTag) &&
		string(t.Bytes(n)) == "<<"
}

// mergeSources returns the indexes between which lie the siblings that a "<<"
// key merges: its value, or the items of a list written there.
func (t *tree) mergeSources(value int) (first, end int) {
	n := &t.Nodes[value]
	if n.Kind == Sequence && n.Flags&syntax.Aliased == 0 {
		return value + 1, value + n.Span()
	}
	return value, value + n.Span()
}

// merger holds the memory for merging, which a Parser reuses.
type merger struct {
	*resolver
	pending []int // the indexes of the mappings that have a merge or a repeated key, in order
	merged  []syntax.Node
	entries []entry // a stack, with those of each mapping that is being copied
	keys    []int   // a stack, with the keys of each mapping that is being gathered
}

// entry is a key of a merged mapping.
type entry struct {
	key   int // the index of the key whose value wins
	first int // the index of the first key with this name, which gives it its place
}

func (s *merger) merge() {
	for _, m := range s.pending {
		s.checkMerges(m)
		s.reportRepeats(Node{s.tree, m})
	}
	if s.prob != nil {
		return
	}
	if cap(s.merged) < cap(s.Nodes) { // the two arrays take turns, so they are kept of one size
		s.merged = make([]syntax.Node, 0, cap(s.Nodes))
	}
	s.merged = s.merged[:0]
	s.copy(0)
	s.Nodes, s.merged = s.merged, s.Nodes
}

// pairs yields the indexes of a mapping's keys and values. Unlike Node.Pairs, it allows a collection as a key.
func (t *tree) pairs(m int) iter.Seq2[int, int] {
	return func(yield func(key, value int) bool) {
		for key, end := m+1, m+t.Nodes[m].Span(); key < end; {
			value := key + t.Nodes[key].Span()
			if !yield(key, value) {
				return
			}
			key = value + t.Nodes[value].Span()
		}
	}
}

func (s *merger) checkMerges(m int) {
	for key, value := range s.pairs(m) {
		if s.Nodes[key].Flags&syntax.MergeKey == 0 {
			continue
		}
		for i, end := s.mergeSources(value); i < end; i += s.Nodes[i].Span() {
			if s.Nodes[i].Kind != Mapping {
				s.fail(&s.Nodes[i], `"<<" merges a mapping, or a list of mappings written in place`,
					`correct the value, or put "<<" in quotes to use it as a key`)
			}
			s.refuseTag(&s.Nodes[i], "a merged mapping")
		}
		s.refuseTag(&s.Nodes[value], "a merged mapping")
	}
}

// copy adds a node and its descendants to the merged tree.
func (s *merger) copy(i int) {
	n, top := s.Nodes[i], len(s.merged)
	next, _ := slices.BinarySearch(s.pending, i)
	if next == len(s.pending) || s.pending[next] >= i+n.Span() {
		s.merged = append(s.merged, s.Nodes[i:i+n.Span()]...)
		return
	}
	s.merged = append(s.merged, n)
	if s.pending[next] == i {
		s.merged[top].From = uint32(2 * s.copyEntries(i))
	} else {
		for child := i + 1; child < i+n.Span(); child += s.Nodes[child].Span() {
			s.copy(child)
		}
	}
	s.merged[top].Size = uint32(len(s.merged) - top - 1)
}

// copyEntries adds the keys and values that a pending mapping comes to hold, and returns how many.
func (s *merger) copyEntries(m int) int {
	g := gathering{merger: s, base: len(s.entries)}
	g.gather(m)
	count := len(s.entries) - g.base
	slices.SortFunc(s.entries[g.base:], func(a, b entry) int { return a.first - b.first })
	for k := range count {
		key := s.entries[g.base+k].key
		s.merged = append(s.merged, s.Nodes[key])
		if s.Nodes[key].IsCollection() {
			s.nameCollectionKey(key, k+1)
		}
		s.copy(key + s.Nodes[key].Span())
	}
	s.entries = s.entries[:g.base]
	return count
}

// nameCollectionKey makes a string of the key that was just added. Such a
// document is never written as JSON, so any distinct name will do.
func (s *merger) nameCollectionKey(key, number int) {
	s.doc.keysDigest = mix(s.doc.keysDigest, Node{s.tree, key}.Digest())
	n := &s.merged[len(s.merged)-1]
	*n = syntax.Node{Kind: String, Style: syntax.Quoted, Pos: n.Pos}
	s.SetText(n, "? key "+strconv.Itoa(number))
}

// gathering finds the entries of one mapping. It visits keys from the strongest
// to the weakest, so the first of each name wins.
type gathering struct {
	*merger
	base  int            // where its entries begin
	index map[string]int // of the entries, once they are many
}

// gather visits a mapping's keys and what it merges. A later key beats an earlier
// one. Written keys beat merged ones, except in kubectl, which applies a merge where it stands.
func (g *gathering) gather(m int) {
	base := len(g.keys)
	for key := range g.pairs(m) {
		g.keys = append(g.keys, key)
	}
	keys := g.keys[base:]
	for _, key := range slices.Backward(keys) {
		if g.Nodes[key].Flags&syntax.MergeKey == 0 {
			g.visit(key, keys)
		} else if g.kubernetes {
			g.gatherSources(key + 1)
		}
	}
	for _, key := range slices.Backward(keys) {
		if g.Nodes[key].Flags&syntax.MergeKey != 0 && !g.kubernetes {
			g.gatherSources(key + 1)
		}
	}
	g.keys = g.keys[:base]
}

// gatherSources applies one "<<". Its earlier sources beat its later ones.
func (g *gathering) gatherSources(value int) {
	for i, end := g.mergeSources(value); i < end; i += g.Nodes[i].Span() {
		g.gather(i)
	}
}

// visit adds a key, unless a stronger one has its name. Siblings are the keys written beside it.
func (g *gathering) visit(key int, siblings []int) {
	e := g.find(key)
	if e == nil {
		g.add(key)
		return
	}
	e.first = min(e.first, key)
	_, isWritten := slices.BinarySearch(siblings, e.key)
	last := siblings[len(siblings)-1]
	if isBelow := e.key > key && e.key <= last+g.Nodes[last+1].Span(); g.kubernetes && isBelow && !isWritten {
		g.reportOverride(Node{g.tree, key + 1}, Node{g.tree, e.key + 1})
	}
}

func (g *gathering) find(key int) *entry {
	if g.Nodes[key].IsCollection() {
		return nil
	}
	name := g.Bytes(&g.Nodes[key])
	if g.index != nil {
		if i, found := g.index[string(name)]; found {
			return &g.entries[i]
		}
		return nil
	}
	for i := g.base; i < len(g.entries); i++ {
		if n := &g.Nodes[g.entries[i].key]; !n.IsCollection() && string(g.Bytes(n)) == string(name) {
			return &g.entries[i]
		}
	}
	return nil
}

func (g *gathering) add(key int) {
	const few = 24
	g.entries = append(g.entries, entry{key, key})
	from := len(g.entries) - 1
	if g.index == nil && len(g.entries)-g.base > few {
		g.index, from = map[string]int{}, g.base
	}
	for i := from; g.index != nil && i < len(g.entries); i++ {
		if n := &g.Nodes[g.entries[i].key]; !n.IsCollection() {
			g.index[string(g.Bytes(n))] = i
		}
	}
}

func (g *gathering) reportOverride(written, merged Node) {
	if g.wants(Ambiguity) && !sameContent(written, merged) {
		g.report(Ambiguity, written.Key().Offset(),
			fmt.Sprintf(`kubectl replaces %s with %s from the "<<" below; YAML 1.2 tools keep it`,
				describe(written), describe(merged)),
			`move "<<" above this key`)
	}
}

func describe(n Node) string {
	if k := n.Kind(); k == Null || k >= Sequence {
		return k.String()
	}
	return n.Shown()
}
