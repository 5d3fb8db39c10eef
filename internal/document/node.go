package document

import (
	"iter"
	"slices"

	"yamlsplit/internal/syntax"
)

// Kind is a node's type in JSON's data model.
type Kind = syntax.Kind

// The kinds. Missing is the kind of the zero Node, which a failed look-up returns.
const (
	Missing  = syntax.Missing
	Null     = syntax.Null
	Bool     = syntax.Bool
	Number   = syntax.Number
	String   = syntax.String
	Sequence = syntax.Sequence
	Mapping  = syntax.Mapping
)

// tree is typed nodes, with the document that they came from.
type tree struct {
	syntax.Tree
	doc *Document
}

// Node is a read-only place in a tree. Kind, Len, Get and the text and
// iteration methods accept the zero Node, so look-ups can be chained.
type Node struct {
	t *tree
	i int
}

func (n Node) node() *syntax.Node { return &n.t.Nodes[n.i] }

// Raw returns the node's tree and its index there, for writers that run through the array.
func (n Node) Raw() (*syntax.Tree, int) { return &n.t.Tree, n.i }

// Kind returns the node's type. A key is always a String.
func (n Node) Kind() Kind {
	if n.t == nil {
		return Missing
	}
	return n.node().Kind
}

// IsNull reports whether the node is null or missing, which Kubernetes treats alike.
func (n Node) IsNull() bool { return n.Kind() <= Null }

// Document returns the document that the node came from.
func (n Node) Document() *Document { return n.t.doc }

// Offset returns where the node begins in its document's text.
func (n Node) Offset() int { return int(n.node().Pos) }

// Bytes returns a string's content or another scalar's JSON form, and nil for
// null and collections. The bytes belong to the tree.
func (n Node) Bytes() []byte {
	if n.t != nil {
		if c := &n.t.Nodes[n.i]; c.Kind > Null && c.Kind < Sequence {
			return n.t.Bytes(c)
		}
	}
	return nil
}

// Text returns a copy of Bytes.
func (n Node) Text() string { return string(n.Bytes()) }

// Is reports whether the node is a scalar with this text.
func (n Node) Is(text string) bool { return string(n.Bytes()) == text }

// IsOneOf reports whether the node is a scalar with any of these texts.
func (n Node) IsOneOf(texts []string) bool {
	own := n.Bytes()
	return slices.ContainsFunc(texts, func(text string) bool { return string(own) == text })
}

// Len returns the number of a sequence's items or a mapping's keys.
func (n Node) Len() int {
	switch n.Kind() {
	case Sequence:
		return int(n.node().From)
	case Mapping:
		return int(n.node().From / 2)
	default:
		return 0
	}
}

// Items yields a sequence's items.
func (n Node) Items() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		if n.Kind() != Sequence {
			return
		}
		for i, end := n.i+1, n.i+n.node().Span(); i < end && yield(Node{n.t, i}); {
			i += n.t.Nodes[i].Span()
		}
	}
}

// Pairs yields a mapping's keys and values, in order.
func (n Node) Pairs() iter.Seq2[Node, Node] {
	return func(yield func(key, value Node) bool) {
		if n.Kind() != Mapping {
			return
		}
		for i, end := n.i+1, n.i+n.node().Span(); i < end && yield(Node{n.t, i}, Node{n.t, i + 1}); {
			i += 1 + n.t.Nodes[i+1].Span()
		}
	}
}

// Scalars yields every key and scalar value in and below the node, in order.
func (n Node) Scalars() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for i := n.i; i < n.i+n.node().Span(); i++ {
			if !n.t.Nodes[i].IsCollection() && !yield(Node{n.t, i}) {
				return
			}
		}
	}
}

// Weight returns the bytes of text in and below the node, and one for each node.
func (n Node) Weight() (weight int) {
	for _, c := range n.t.Nodes[n.i : n.i+n.node().Span()] {
		weight++
		if !c.IsCollection() {
			weight += int(c.Size)
		}
	}
	return weight
}

// Get follows a path of keys through mappings. The rules do little else, so it runs through the array itself.
func (n Node) Get(path ...string) Node {
	if n.t == nil {
		return Node{}
	}
	for _, name := range path {
		mapping := n.node()
		if mapping.Kind != Mapping {
			return Node{}
		}
		nodes := n.t.Nodes[:n.i+1+int(mapping.Size)]
		for n.i += 2; ; n.i += 1 + nodes[n.i].Span() {
			if n.i >= len(nodes) {
				return Node{}
			}
			if key := &nodes[n.i-1]; int(key.Size) == len(name) && string(n.t.Bytes(key)) == name {
				break
			}
		}
	}
	return n
}

// Key returns the key of a node that is a mapping's value.
func (n Node) Key() Node { return Node{n.t, n.i - 1} }

// Value returns the value of a node that is a mapping's key. For any other node it is what follows, or the zero Node.
func (n Node) Value() Node {
	if n.i+1 >= len(n.t.Nodes) {
		return Node{}
	}
	return Node{n.t, n.i + 1}
}

// FirstKey returns where a problem about a whole mapping stands. A node that has no keys stands for itself.
func (n Node) FirstKey() Node {
	for key := range n.Pairs() {
		return key
	}
	return n
}
