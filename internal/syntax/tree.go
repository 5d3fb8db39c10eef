package syntax

import "yamlsplit/internal/problem"

// Node is one element of a tree. Nodes lie in one array in document order, each
// collection followed by its descendants and a mapping's children alternating
// key and value. They hold no pointers, so the collector never scans them.
type Node struct {
	Kind  Kind // a reader makes every scalar a String
	Style Style
	Tag   Tag
	Flags Flags
	Pos   uint32 // offset in the source
	From  uint32 // scalar: offset of its text. Collection: number of children.
	Size  uint32 // scalar: length of its text. Collection: number of descendants.
}

// Style is how a node was written.
type Style uint8

// The styles.
const (
	Plain  Style = iota // a scalar to be typed by its text, or a block collection
	Quoted              // in either kind of quotes
	Block               // a literal or folded scalar
	Flow                // a collection in brackets
)

// Flags are facts about a node.
type Flags uint8

// The flags.
const (
	InArena  Flags = 1 << iota // the text is in the arena, not the source
	Aliased                    // the node is an alias's copy
	MergeKey                   // the key "<<"
)

// IsCollection reports whether the node is a sequence or a mapping.
func (n *Node) IsCollection() bool { return n.Kind >= Sequence }

// Span is the distance to the node's next sibling.
func (n *Node) Span() int {
	if n.IsCollection() {
		return 1 + int(n.Size)
	}
	return 1
}

// Tree is a document's nodes, and the text that they point into.
type Tree struct {
	*problem.Origin
	Src   []byte
	Arena []byte // the text of scalars that differ from their source
	Nodes []Node
	// ShowsTags is set if JSON is to hold the application's tags, as {"!Ref": "Env"}.
	ShowsTags  bool
	HasAliases bool
	Growth     Growth
	TagNames   []TagName // in the order of the text
	Forms      []Form
	// NeedsRest is set with a problem in a Run that the rest of its document may explain or resolve.
	NeedsRest bool

	content   Run // what is being read
	nodeLimit int
	anchors   anchors
	prob      *problem.Problem
}

// Bytes returns a scalar's text.
func (t *Tree) Bytes(n *Node) []byte {
	text := t.Src
	if n.Flags&InArena != 0 {
		text = t.Arena
	}
	return text[n.From : n.From+n.Size]
}

// SetText replaces a scalar's text.
func (t *Tree) SetText(n *Node, text string) {
	n.Flags |= InArena
	n.From, n.Size = uint32(len(t.Arena)), uint32(len(text))
	t.Arena = append(t.Arena, text...)
}

// add fills a new node in place. A literal would be built on the stack in small
// stores and copied in one large load, which stalls the processor.
func (t *Tree) add(kind Kind, s Style, pos, from, size int) {
	t.Nodes = append(t.Nodes, Node{})
	n := &t.Nodes[len(t.Nodes)-1]
	n.Kind, n.Style, n.Pos, n.From, n.Size = kind, s, uint32(pos), uint32(from), uint32(size)
}

// addView adds a scalar whose text is src[from:to].
func (t *Tree) addView(s Style, pos, from, to int) {
	t.add(String, s, pos, from, to-from)
}

// AddDecoded adds a scalar whose text is the arena from offset from on.
func (t *Tree) AddDecoded(s Style, pos, from int) {
	t.add(String, s, pos, from, len(t.Arena)-from)
	t.Nodes[len(t.Nodes)-1].Flags = InArena
}

func (t *Tree) addEmpty(pos int) {
	t.addView(Plain, pos, 0, 0)
}

// Open adds a collection and returns its index, to be passed to Close after its children.
func (t *Tree) Open(kind Kind, s Style, pos int) int {
	t.add(kind, s, pos, 0, 0)
	return len(t.Nodes) - 1
}

// Close ends the collection at index i.
func (t *Tree) Close(i, children int) {
	t.Nodes[i].From, t.Nodes[i].Size = uint32(children), uint32(len(t.Nodes)-i-1)
}

// clear drops what a reader left when it declined.
func (t *Tree) clear() {
	t.Nodes, t.Arena, t.anchors = t.Nodes[:0], t.Arena[:0], t.anchors.emptied()
	t.TagNames, t.Forms, t.Growth = nil, nil, Growth{}
}

// Kind is a node's type in JSON's data model.
type Kind uint8

// The kinds. Missing is the kind of the zero Node, which a failed look-up returns.
const (
	Missing Kind = iota
	Null
	Bool
	Number
	String
	Sequence
	Mapping
)

// String names the kind for a message.
func (k Kind) String() string {
	return [...]string{"missing", "null", "a boolean", "a number", "a string", "a list", "a mapping"}[k]
}

// Spare returns a tree that has only this one's memory, to be read into again. This one is left with no nodes.
func (t *Tree) Spare() Tree {
	spare := Tree{Nodes: t.Nodes, Arena: t.Arena, anchors: t.anchors}
	t.Nodes, t.Arena, t.anchors = nil, nil, nil
	return spare
}
