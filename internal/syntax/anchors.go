package syntax

import "fmt"

// This file serves both YAML readers: what stands before a node, and the copies that aliases make.

// Aliases may add this much to a document, or aliasFactor times its own size if that is more.
const (
	maxAliasNodes = 1_000_000
	maxAliasBytes = 32 << 20
	aliasFactor   = 4
)

// maxNames bounds a document's anchors, and its tags: each takes many times the memory of a node.
const maxNames = 1_000_000

// properties are a node's anchor and tag. Either may be empty.
type properties struct {
	pos       int
	anchor    []byte
	anchorPos int
	tag       string // "!!str", "!Ref" or a URI
}

// anchor is a node that aliases may copy once it is finished.
type anchor struct {
	index    int
	finished bool
}

type anchors map[string]anchor

// emptied keeps a small map for the next document. Clearing takes as long as the map ever was.
func (a anchors) emptied() anchors {
	if len(a) > 64 {
		return nil
	}
	clear(a)
	return a
}

// Growth is what aliases and tag handles have added to a document.
type Growth struct {
	Nodes, Bytes int
}

// begin is called before the node that has these properties is added. It returns the node's index.
func (t *Tree) begin(p *properties) int {
	index := len(t.Nodes)
	if len(p.anchor) > 0 {
		if t.anchors == nil {
			t.anchors = anchors{}
		}
		t.anchors[string(p.anchor)] = anchor{index: index}
	}
	if tagOf(p.tag).HasName() {
		t.TagNames = append(t.TagNames, TagName{p.pos, p.tag})
		if p.tag[0] != '!' { // a short handle may stand for a long prefix
			t.grow(p.pos, Growth{Bytes: len(p.tag)})
		}
	}
	if len(t.anchors) > maxNames || len(t.TagNames) > maxNames {
		t.fail(p.pos, fmt.Sprintf("this document has more than the limit of %d anchors or tags", maxNames),
			`divide it with "---" lines`)
	}
	return index
}

// finish is called after the node, and all below it, has been added.
func (t *Tree) finish(p *properties, index int) {
	n := &t.Nodes[index]
	n.Pos, n.Tag = uint32(p.pos), tagOf(p.tag)
	if len(p.anchor) > 0 && t.anchors[string(p.anchor)].index == index { // a node below may have taken the name
		t.anchors[string(p.anchor)] = anchor{index, true}
	}
}

// addAlias adds a copy of an anchored node that has depth collections above it, or fails.
func (t *Tree) addAlias(a anchor, pos, depth int) {
	if !a.finished {
		t.fail(pos, "this alias stands inside the value that it names, so it never ends", "point it at another anchor")
		return
	}
	original := t.Nodes[a.index : a.index+t.Nodes[a.index].Span()]
	if t.prob == nil && depth+len(original) > MaxDepth && depth+height(original) > MaxDepth {
		t.prob = t.tooDeep(pos)
	}
	t.grow(pos, Growth{len(original), t.textSize(original)})
	if t.prob != nil {
		return
	}
	if original[0].Tag.HasName() {
		t.TagNames = append(t.TagNames, TagName{pos, t.TagName(&original[0])})
	}
	top := len(t.Nodes)
	t.Nodes = append(t.Nodes, original...)
	t.Nodes[top].Pos = uint32(pos)
	t.Nodes[top].Flags |= Aliased
	t.HasAliases = true
}

// grow counts what is about to be added against the limits.
func (t *Tree) grow(pos int, by Growth) {
	nodeLimit := max(maxAliasNodes, aliasFactor*(len(t.Nodes)-t.Growth.Nodes))
	byteLimit := max(maxAliasBytes, min(MaxSize, aliasFactor*(t.content.To-t.content.From)))
	t.Growth.Nodes += by.Nodes
	t.Growth.Bytes += by.Bytes
	if t.Growth.Nodes > nodeLimit || t.Growth.Bytes > byteLimit {
		t.fail(pos, fmt.Sprintf("alias expansion is over the limit of %d nodes or %d MiB", nodeLimit, byteLimit>>20),
			"look for aliases that repeat other aliases, or split the document")
	} else if len(t.Nodes)+by.Nodes > t.nodeLimit {
		t.failTooMany(pos)
	}
}

func (t *Tree) textSize(nodes []Node) (size int) {
	for i := range nodes {
		n := &nodes[i]
		if !n.IsCollection() {
			size += int(n.Size)
		}
		if n.Tag.HasName() {
			size += len(t.TagName(n))
		}
	}
	return size
}

// height returns how many collections a node and its descendants nest.
func height(nodes []Node) int {
	if !nodes[0].IsCollection() {
		return 0
	}
	below := 0
	for i := 1; i < len(nodes); i += nodes[i].Span() {
		below = max(below, height(nodes[i:i+nodes[i].Span()]))
	}
	return below + 1
}
