package document

// node is one element of a tree. Nodes lie in one array in document order, each
// collection followed by its descendants and a mapping's children alternating
// key and value. They hold no pointers, so the collector never scans them.
type node struct {
	kind  Kind
	style style
	tag   tag
	flags flags
	pos   uint32 // offset in the source
	from  uint32 // scalar: offset of its text. Collection: number of children.
	size  uint32 // scalar: length of its text. Collection: number of descendants.
}

type style uint8

const (
	plain  style = iota // a scalar to be typed by its text, or a block collection
	quoted              // in either kind of quotes
	block               // a literal or folded scalar
	flow                // a collection in brackets
)

type flags uint8

const (
	inArena   flags = 1 << iota // the text is in the arena, not the source
	aliased                     // the node is an alias's copy
	mergeKey                    // the key "<<"
	unsettled                   // a mapping with repeated, merge or non-scalar keys
)

func (n *node) isCollection() bool { return n.kind >= Sequence }

// span is the distance to the node's next sibling.
func (n *node) span() int {
	if n.isCollection() {
		return 1 + int(n.size)
	}
	return 1
}

type tree struct {
	doc   *Document
	src   []byte
	arena []byte // the text of scalars that differ from their source
	nodes []node
}

func (t *tree) text(n *node) []byte {
	if n.flags&inArena != 0 {
		return t.arena[n.from : n.from+n.size]
	}
	return t.src[n.from : n.from+n.size]
}

func (t *tree) setText(n *node, text string) {
	n.flags |= inArena
	n.from, n.size = uint32(len(t.arena)), uint32(len(text))
	t.arena = append(t.arena, text...)
}

// add fills a new node in place. A literal would be built on the stack in small
// stores and copied in one large load, which stalls the processor.
func (t *tree) add(kind Kind, s style, pos, from, size int) {
	t.nodes = append(t.nodes, node{})
	n := &t.nodes[len(t.nodes)-1]
	n.kind, n.style, n.pos, n.from, n.size = kind, s, uint32(pos), uint32(from), uint32(size)
}

// addView adds a scalar whose text is src[from:to].
func (t *tree) addView(s style, pos, from, to int) {
	t.add(String, s, pos, from, to-from)
}

// addDecoded adds a scalar whose text is the arena from offset from on.
func (t *tree) addDecoded(s style, pos, from int) {
	t.add(String, s, pos, from, len(t.arena)-from)
	t.nodes[len(t.nodes)-1].flags = inArena
}

func (t *tree) addEmpty(pos int) {
	t.addView(plain, pos, 0, 0)
}

// open adds a collection and returns its index, to be passed to close after its children.
func (t *tree) open(kind Kind, s style, pos int) int {
	t.add(kind, s, pos, 0, 0)
	return len(t.nodes) - 1
}

func (t *tree) close(i, children int) {
	t.nodes[i].from, t.nodes[i].size = uint32(children), uint32(len(t.nodes)-i-1)
}

// clear drops what a reader left when it declined.
func (t *tree) clear() {
	t.nodes, t.arena = t.nodes[:0], t.arena[:0]
}
