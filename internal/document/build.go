package document

// Builder makes a new tree from parts of a document and new values. Trees are
// never changed in place, because the items of a List share one.
type Builder struct {
	t     *tree
	pos   int   // the position given to new nodes
	stack []int // the open collections
}

// NewBuilder returns a Builder whose new nodes stand where origin does.
func NewBuilder(origin Node) *Builder {
	t := &tree{doc: origin.t.doc, src: origin.t.src, nodes: make([]node, 0, origin.node().span())}
	return &Builder{t: t, pos: origin.Offset()}
}

// Root returns the finished tree.
func (b *Builder) Root() Node { return Node{b.t, 0} }

func (b *Builder) countChild() {
	if len(b.stack) > 0 {
		b.t.nodes[b.stack[len(b.stack)-1]].from++
	}
}

// Open begins a Mapping or a Sequence.
func (b *Builder) Open(kind Kind) {
	b.countChild()
	b.stack = append(b.stack, b.t.open(kind, flow, b.pos))
}

// Close ends the innermost collection.
func (b *Builder) Close() {
	i := b.stack[len(b.stack)-1]
	b.stack = b.stack[:len(b.stack)-1]
	b.t.close(i, int(b.t.nodes[i].from))
}

// Strings adds each text as a key or a string value.
func (b *Builder) Strings(texts ...string) {
	for _, text := range texts {
		b.countChild()
		from := len(b.t.arena)
		b.t.arena = append(b.t.arena, text...)
		b.t.addDecoded(quoted, b.pos, from)
	}
}

// Copy adds nodes of the same document, with all that is below them.
func (b *Builder) Copy(nodes ...Node) {
	for _, n := range nodes {
		b.countChild()
		first := len(b.t.nodes)
		b.t.nodes = append(b.t.nodes, n.t.nodes[n.i:n.i+n.node().span()]...)
		for i := first; i < len(b.t.nodes); i++ {
			if c := &b.t.nodes[i]; c.flags&inArena != 0 {
				text := n.t.text(c)
				c.from = uint32(len(b.t.arena))
				b.t.arena = append(b.t.arena, text...)
			}
		}
	}
}

// Clone returns a copy that outlives the Parser's next document.
func (n Node) Clone() Node {
	b := NewBuilder(n)
	b.Copy(n)
	return b.Root()
}

// With returns a copy of a mapping in which path leads to the string text.
func (n Node) With(text string, path ...string) Node {
	b := NewBuilder(n)
	b.copyWith(n, text, path)
	return b.Root()
}

func (b *Builder) copyWith(n Node, text string, path []string) {
	if len(path) == 0 {
		b.Strings(text)
		return
	}
	b.Open(Mapping)
	for key, value := range n.Pairs() {
		if b.Copy(key); key.Is(path[0]) {
			b.copyWith(value, text, path[1:])
		} else {
			b.Copy(value)
		}
	}
	if n.Get(path[0]).Kind() == Missing {
		b.Strings(path[0])
		b.copyWith(Node{}, text, path[1:])
	}
	b.Close()
}

// WithStrings returns a copy of n in which some scalars below it are replaced by strings.
func (n Node) WithStrings(replacements map[Node]string) Node {
	clone := n.Clone()
	for old, text := range replacements {
		c := &clone.t.nodes[old.i-n.i]
		c.kind = String
		clone.t.setText(c, text)
	}
	return clone
}
