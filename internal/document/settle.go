package document

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"

	"yamlsplit/internal/problem"
	"yamlsplit/internal/syntax"
)

func (t *tree) isMergeKey(n *syntax.Node) bool {
	return n.Size == 2 && (n.Tag == syntax.NoTag && n.Style == syntax.Plain || n.Tag == syntax.MergeTag) && string(t.Bytes(n)) == "<<"
}

// mergeSources returns the indexes of what a "<<" key merges: its value, or the items of a list written there.
func (t *tree) mergeSources(value int) []int {
	if n := &t.Nodes[value]; n.Kind != Sequence || n.Flags&syntax.Aliased != 0 {
		return []int{value}
	}
	var sources []int
	for item := range (Node{t, value}).Items() {
		sources = append(sources, item.i)
	}
	return sources
}

// settleKeys rewrites the tree so that every mapping has distinct string keys.
func (r *resolver) settleKeys() {
	r.Indivisible = true
	old := r.Nodes
	r.Nodes = make([]syntax.Node, 0, cap(old))
	r.rewrite(old, 0)
}

// rewrite copies old[i] and its descendants, settling mappings from the inside out.
func (r *resolver) rewrite(old []syntax.Node, i int) {
	n, top := old[i], len(r.Nodes)
	r.Nodes = append(r.Nodes, n)
	if !n.IsCollection() {
		return
	}
	for child, c := 0, i+1; child < int(n.From); child, c = child+1, c+old[c].Span() {
		if n.Kind == Mapping && child%2 == 0 && old[c].IsCollection() {
			// Such a document is never written as JSON, so any distinct name will do.
			from := len(r.Arena)
			r.Arena = strconv.AppendInt(append(r.Arena, "? key "...), int64(child/2+1), 10)
			r.AddDecoded(syntax.Quoted, int(old[c].Pos), from)
		} else {
			r.rewrite(old, c)
		}
	}
	r.Close(top, int(n.From))
	if n.Flags&syntax.Unsettled != 0 && r.fault == nil {
		r.settle(Node{r.tree, top})
	}
}

// entry is a key of the mapping being settled.
type entry struct {
	key, value Node // what the mapping will hold
	written    Node // the value last written out for the key, as opposed to merged
	mergedBy   Node // the "<<" key that gave the value
}

type entries struct {
	list  []entry
	index map[string]int
}

func (es *entries) find(key Node) *entry {
	i, ok := es.index[string(key.Bytes())]
	if !ok {
		i = len(es.list)
		es.index[key.Text()], es.list = i, append(es.list, entry{})
	}
	return &es.list[i]
}

// settle applies merges and drops repeats in a mapping that ends the node array.
func (r *resolver) settle(m Node) {
	es := entries{index: make(map[string]int, m.Len())}
	var repeats []repeat
	for key, value := range m.Pairs() {
		if key.node().Flags&syntax.MergeKey != 0 {
			r.merge(&es, key, value)
			continue
		}
		e := es.find(key)
		if e.written.Kind() != Missing {
			repeats = append(repeats, repeat{e.written.Key(), key, e.written.Digest() != value.Digest()})
		}
		*e = entry{key: key, value: value, written: value}
	}
	r.reportRepeats(repeats, m)

	var settled []syntax.Node
	for _, e := range es.list {
		settled = append(settled, r.Nodes[e.key.i:e.value.i+e.value.node().Span()]...)
	}
	r.Nodes = append(r.Nodes[:m.i+1], settled...)
	r.Close(m.i, 2*len(es.list))
}

// merge applies one "<<". Its earlier sources beat its later ones. A key written
// above it survives, except in kubectl, which applies the merge where it stands.
func (r *resolver) merge(es *entries, mergeKey, sources Node) {
	for _, i := range r.mergeSources(sources.i) {
		if r.Nodes[i].Kind != Mapping {
			r.fail(&r.Nodes[i], `"<<" merges a mapping, or a list of mappings written in place`, `correct the value, or put "<<" in quotes to use it as a key`)
		}
		for key, value := range (Node{r.tree, i}).Pairs() {
			e := es.find(key)
			isWritten := e.written.Kind() != Missing
			if e.mergedBy == mergeKey || isWritten && !r.kubernetes {
				continue
			}
			if isWritten && e.written.Digest() != value.Digest() {
				r.doc.remark(Ambiguity, e.written.Key().Offset(),
					fmt.Sprintf(`kubectl replaces %s with %s from the "<<" below; YAML 1.2 tools keep it`, describe(e.written), describe(value)),
					`move "<<" above this key`)
			}
			e.key, e.value, e.mergedBy = key, value, mergeKey
		}
	}
}

func describe(n Node) string {
	if k := n.Kind(); k == Null || k >= Sequence {
		return k.String()
	}
	return n.Shown()
}

// repeat is a key written twice in one mapping.
type repeat struct {
	earlier, later Node
	differs        bool
}

func (r *resolver) reportRepeats(repeats []repeat, m Node) {
	if m.i == 0 && !r.parser.LastKeyWins && r.missingMarker(repeats) {
		return
	}
	for _, rep := range repeats {
		name := problem.Quote(rep.later.Text())
		if m.node().Style == syntax.Flow {
			name = r.Quote(rep.later.Offset(), rep.later.Bytes(), "here") // braces in a password make keys of it
		}
		kind, how, hint := Repeat, "the same", "delete one of the two"
		if rep.differs {
			how = "a different"
		}
		if rep.differs && !r.parser.LastKeyWins {
			kind = Conflict
			if m.i == 0 {
				hint += `, or add "---" if a new document starts between them`
			}
			hint += "; --duplicate-keys last keeps the later, as kubectl does"
		}
		r.doc.remark(kind, rep.later.Offset(),
			fmt.Sprintf("the key %s is also on line %d, with %s value", name, rep.earlier.Place().Line, how), hint)
	}
}

// missingMarker fails the document if its repeated top-level keys show two objects run together.
func (r *resolver) missingMarker(repeats []repeat) bool {
	conflict := slices.IndexFunc(repeats, func(rep repeat) bool { return rep.differs })
	if conflict < 0 || len(repeats) < 2 || !slices.ContainsFunc(repeats, func(rep repeat) bool { return rep.later.Is("kind") }) {
		return false
	}
	d, rep, start := r.doc, repeats[conflict], repeats[0].later.Offset()
	hint := `add a "---" line above this one`
	if above := d.LineAbove(start); above >= 0 && bytes.Contains(d.Text[above:start], []byte("---")) {
		hint = `the "---" above is indented or glued to other text: give it a line of its own`
	}
	r.fault = d.SyntaxProblem(start, fmt.Sprintf(`a second object starts here with no "---" before it: %s is on line %d and again on line %d`,
		problem.Quote(rep.later.Text()), rep.earlier.Place().Line, rep.later.Place().Line), hint)
	r.fault.Rule = problem.DuplicateKey
	return true
}
