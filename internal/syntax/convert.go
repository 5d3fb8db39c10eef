package syntax

import (
	"bytes"
	"fmt"
	"strings"

	"gopkg.in/yaml.v3"

	"yamlsplit/internal/problem"
)

// Aliases may add this much to a document, or aliasFactor times its own size if that is more.
const (
	maxAliasNodes = 1_000_000
	maxAliasBytes = 32 << 20
	aliasFactor   = 4
)

// converter copies yaml.v3's nodes into a tree, expanding aliases. It keeps its first fault.
type converter struct {
	*Tree
	in      *yamlInput
	anchors map[*yaml.Node]anchor
	bytes   int // the text of all scalars so far, copies included
	added   struct{ nodes, bytes int }
	fault   *problem.Problem
}

// anchor is a finished node that aliases may copy.
type anchor struct {
	index, bytes, height int
}

func (c *converter) fail(offset int, message, hint string) {
	if c.fault == nil {
		c.fault = c.SyntaxProblem(offset, message, hint)
	}
}

// convert adds a node that has depth collections above it, and returns how many it nests.
func (c *converter) convert(y *yaml.Node, depth int) (height int) {
	pos, index, bytesBefore := c.in.offset(y.Line, y.Column), len(c.Nodes), c.bytes
	switch {
	case c.fault != nil:
		return 0
	case y.Kind == yaml.AliasNode:
		return c.alias(y, pos, depth)
	case y.Kind == yaml.ScalarNode:
		c.scalar(y, pos)
	case depth == MaxDepth:
		c.fault = c.tooDeep(pos)
		return 0
	default:
		height = c.collection(y, pos, depth)
	}
	c.properties(y, index)
	if y.Anchor != "" {
		c.anchors[y] = anchor{index, c.bytes - bytesBefore, height}
	}
	return height
}

func (c *converter) scalar(y *yaml.Node, pos int) {
	s := Plain
	if y.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 {
		s = Quoted
	} else if y.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
		s = Block
	}
	from := len(c.Arena)
	c.Arena = append(c.Arena, c.in.value(y)...)
	c.AddDecoded(s, pos, from)
	c.bytes += len(y.Value)
}

func (c *converter) collection(y *yaml.Node, pos, depth int) (height int) {
	kind, s := Sequence, Plain
	if y.Kind == yaml.MappingNode {
		kind = Mapping
	}
	if y.Style&yaml.FlowStyle != 0 {
		s = Flow
	}
	i := c.Open(kind, s, pos)
	for _, child := range y.Content {
		next := len(c.Nodes)
		height = max(height, c.convert(child, depth+1))
		if s == Flow && c.fault == nil {
			c.checkFlowChild(&c.Nodes[next])
		}
	}
	c.Close(i, len(y.Content))
	return height + 1
}

// checkFlowChild refuses "?name" in brackets, from which yaml.v3 silently drops the "?".
func (c *converter) checkFlowChild(n *Node) {
	if pos := int(n.Pos); n.Kind == String && n.Style == Plain && n.Size > 0 && c.Src[pos-1] == '?' {
		c.fail(pos-1, `inside brackets, kubectl and other Go tools drop a leading "?"`, "put the text in quotes")
	}
}

func (c *converter) alias(y *yaml.Node, pos, depth int) (height int) {
	a, finished := c.anchors[y.Alias]
	if !finished {
		c.fail(pos, "this alias stands inside the value that it names, so it never ends", "point it at another anchor")
		return 0
	}
	span := c.Nodes[a.index].Span()
	c.bytes, c.added.bytes, c.added.nodes = c.bytes+a.bytes, c.added.bytes+a.bytes, c.added.nodes+span
	nodeLimit := max(maxAliasNodes, aliasFactor*(len(c.Nodes)+span-c.added.nodes))
	byteLimit := max(maxAliasBytes, min(MaxSize, aliasFactor*len(c.Src)))
	switch {
	case depth+a.height > MaxDepth:
		c.fault = c.tooDeep(pos)
	case c.added.nodes > nodeLimit || c.added.bytes > byteLimit:
		c.fail(pos, fmt.Sprintf("alias expansion is over the limit of %d nodes or %d MiB", nodeLimit, byteLimit>>20),
			"look for aliases that repeat other aliases, or split the document")
	default:
		top := len(c.Nodes)
		c.Nodes = append(c.Nodes, c.Nodes[a.index:a.index+span]...)
		c.Nodes[top].Pos = uint32(pos)
		c.Nodes[top].Flags |= Aliased
		c.HasAliases = true
		c.Indivisible = true
	}
	return a.height
}

// properties reads a node's tag and anchor, going to the source for what yaml.v3 loses.
func (c *converter) properties(y *yaml.Node, index int) {
	n := &c.Nodes[index]
	pos := int(n.Pos)
	written := c.Src[min(pos, len(c.Src)):]
	if y.Anchor != "" {
		_, after, _ := bytes.Cut(written, []byte("&"+y.Anchor))
		if len(after) > 0 && strings.IndexByte("?:%@`", after[0]) >= 0 {
			c.fail(pos, "kubectl and other Go tools cut an anchor's name short at punctuation", anchorHint)
		}
		if written[0] == '&' {
			next, _ := skipWhitespace(after, 0)
			written = after[next:]
		}
	}
	if y.Style&yaml.TaggedStyle == 0 {
		// The tag "!" makes a string. An empty node has no text, and what follows it is another's.
		if n.Kind == String && bytes.HasPrefix(written, []byte("!")) && (y.Value != "" || y.Anchor == "" && len(written) > 1 && written[1] <= ' ') {
			n.Tag = StrTag
		}
		return
	}
	c.Indivisible = true
	var known bool
	if n.Tag, known = tags[y.Tag]; !known {
		n.Tag = StrTag
		c.DroppedTags = append(c.DroppedTags, DroppedTag{pos, y.Tag})
	}
}

func (t *Tree) tooDeep(offset int) *problem.Problem {
	return t.SyntaxProblem(offset, fmt.Sprintf("nesting is deeper than the limit of %d levels", MaxDepth), "flatten the document, or look for brackets that are never closed")
}
