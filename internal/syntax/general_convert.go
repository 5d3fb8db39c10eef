package syntax

import (
	"bytes"
	"strings"

	"gopkg.in/yaml.v3"
)

// converter copies yaml.v3's nodes into a tree.
type converter struct {
	*Tree
	in *yamlInput
}

// convert adds a node that has depth collections above it.
func (c *converter) convert(y *yaml.Node, depth int) {
	pos := c.in.offset(y.Line, y.Column)
	switch {
	case c.prob != nil:
		return
	case y.Kind == yaml.AliasNode:
		c.addAlias(c.anchors[y.Value], pos, depth)
		return
	case y.Kind != yaml.ScalarNode && depth == MaxDepth:
		c.prob = c.tooDeep(pos)
		return
	}
	p := c.properties(y, pos)
	index := c.begin(&p)
	if y.Kind == yaml.ScalarNode {
		c.scalar(y, pos)
	} else {
		c.collection(y, pos, depth)
	}
	c.finish(&p, index)
}

func (c *converter) collection(y *yaml.Node, pos, depth int) {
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
		c.convert(child, depth+1)
		if s == Flow && c.prob == nil {
			c.checkFlowChild(&c.Nodes[next])
		}
	}
	c.Close(i, len(y.Content))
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
}

// checkFlowChild refuses "?name" in brackets, from which yaml.v3 silently drops the "?".
func (c *converter) checkFlowChild(n *Node) {
	if pos := int(n.Pos); n.Kind == String && n.Style == Plain && n.Size > 0 && c.Src[pos-1] == '?' {
		c.fail(pos-1, `inside brackets, kubectl and other Go tools drop a leading "?"`, "put the text in quotes")
	}
}

// properties reads a node's tag and anchor, going to the source for what yaml.v3 loses.
func (c *converter) properties(y *yaml.Node, pos int) properties {
	p := properties{pos: pos, anchor: []byte(y.Anchor)}
	written := c.Src[min(pos, len(c.Src)):]
	if y.Anchor != "" {
		_, after, _ := bytes.Cut(written, []byte("&"+y.Anchor))
		if len(after) > 0 && strings.IndexByte("?:%@`", after[0]) >= 0 {
			c.fail(pos, "kubectl and other Go tools cut an anchor's name short at punctuation", anchorHint)
		}
		if written[0] == '&' {
			written = bytes.TrimLeft(after, " \t\r\n")
		}
	}
	// The tag "!" makes a string. An empty node has no text, and what follows it is another's.
	isOwn := y.Value != "" || y.Anchor == "" && len(written) > 1 && written[1] <= ' '
	if y.Style&yaml.TaggedStyle != 0 {
		p.tag = y.Tag
	} else if y.Kind == yaml.ScalarNode && bytes.HasPrefix(written, []byte("!")) && isOwn {
		p.tag = "!!str"
	}
	return p
}
