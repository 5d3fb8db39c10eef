package document

import (
	"bytes"

	"yamlsplit/internal/syntax"
)

// Builder makes a new tree from parts of a document and new values. Trees are
// never changed in place, because the items of a List share one.
type Builder struct {
	t     *tree
	pos   int   // the position given to new nodes
	stack []int // the open collections
}

// NewBuilder returns a Builder whose new nodes stand where origin does.
func NewBuilder(origin Node) *Builder {
	t := &tree{doc: origin.t.doc}
	t.Tree = origin.t.Tree
	t.Arena = nil
	t.Nodes = make([]syntax.Node, 0, origin.node().Span())
	return &Builder{t: t, pos: origin.Offset()}
}

// Root returns the finished tree.
func (b *Builder) Root() Node { return Node{b.t, 0} }

func (b *Builder) countChild() {
	if len(b.stack) > 0 {
		b.t.Nodes[b.stack[len(b.stack)-1]].From++
	}
}

// Open begins a Mapping or a Sequence.
func (b *Builder) Open(kind Kind) {
	b.countChild()
	b.stack = append(b.stack, b.t.Open(kind, syntax.Flow, b.pos))
}

// OpenLike begins a collection with the kind, place and tag of another, or a Mapping if that is none.
func (b *Builder) OpenLike(n Node) {
	if n.Kind() < Sequence {
		b.Open(Mapping)
		return
	}
	b.Open(n.Kind())
	opened := &b.t.Nodes[len(b.t.Nodes)-1]
	opened.Pos, opened.Tag = n.node().Pos, n.node().Tag
}

// Close ends the innermost collection.
func (b *Builder) Close() {
	i := b.stack[len(b.stack)-1]
	b.stack = b.stack[:len(b.stack)-1]
	b.t.Close(i, int(b.t.Nodes[i].From))
}

// Strings adds each text as a key or a string value.
func (b *Builder) Strings(texts ...string) {
	for _, text := range texts {
		b.countChild()
		from := len(b.t.Arena)
		b.t.Arena = append(b.t.Arena, text...)
		b.t.AddDecoded(syntax.Quoted, b.pos, from)
	}
}

// Copy adds nodes of the same document, with all that is below them.
func (b *Builder) Copy(nodes ...Node) {
	for _, n := range nodes {
		b.countChild()
		first := len(b.t.Nodes)
		b.t.Nodes = append(b.t.Nodes, n.t.Nodes[n.i:n.i+n.node().Span()]...)
		for i := first; i < len(b.t.Nodes); i++ {
			if c := &b.t.Nodes[i]; c.Flags&syntax.InArena != 0 {
				text := n.t.Bytes(c)
				c.From = uint32(len(b.t.Arena))
				b.t.Arena = append(b.t.Arena, text...)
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

// CloneWithText is like Clone, but also copies the text, and so lets go of the larger buffer that it was read into.
// The Document must be in use on this goroutine only.
func (n Node) CloneWithText() Node {
	d := n.t.doc
	d.Text = bytes.Clone(d.Text)
	if bytes.HasPrefix(d.Text, n.t.Src) { // or else the reader has made a copy of its own
		n.t.Src = d.Text[:len(n.t.Src)]
	}
	return n.Clone()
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
	b.OpenLike(n)
	for key, value := range n.Pairs() {
		b.Copy(key)
		if key.Is(path[0]) {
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
		c := &clone.t.Nodes[old.i-n.i]
		c.Kind = String
		clone.t.SetText(c, text)
	}
	return clone
}
