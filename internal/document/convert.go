package document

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
	*tree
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
		c.fault = c.doc.fail(offset, message, hint)
	}
}

// convert adds a node that has depth collections above it, and returns how many it nests.
func (c *converter) convert(y *yaml.Node, depth int) (height int) {
	pos, index, bytesBefore := c.in.offset(y.Line, y.Column), len(c.nodes), c.bytes
	switch {
	case c.fault != nil:
		return 0
	case y.Kind == yaml.AliasNode:
		return c.alias(y, pos, depth)
	case y.Kind == yaml.ScalarNode:
		c.scalar(y, pos)
	case depth == MaxDepth:
		c.fault = c.doc.tooDeep(pos)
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
	s := plain
	if y.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 {
		s = quoted
	} else if y.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
		s = block
	}
	from := len(c.arena)
	c.arena = append(c.arena, c.in.value(y)...)
	c.addDecoded(s, pos, from)
	c.bytes += len(y.Value)
}

func (c *converter) collection(y *yaml.Node, pos, depth int) (height int) {
	kind, s := Sequence, plain
	if y.Kind == yaml.MappingNode {
		kind = Mapping
	}
	if y.Style&yaml.FlowStyle != 0 {
		s = flow
	}
	i := c.open(kind, s, pos)
	for _, child := range y.Content {
		next := len(c.nodes)
		height = max(height, c.convert(child, depth+1))
		if s == flow && c.fault == nil {
			c.checkFlowChild(&c.nodes[next])
		}
	}
	c.close(i, len(y.Content))
	return height + 1
}

// checkFlowChild refuses "?name" in brackets, from which yaml.v3 silently drops the "?".
func (c *converter) checkFlowChild(n *node) {
	if pos := int(n.pos); n.kind == String && n.style == plain && n.size > 0 && c.src[pos-1] == '?' {
		c.fail(pos-1, `inside brackets, kubectl and other Go tools drop a leading "?"`, "put the text in quotes")
	}
}

func (c *converter) alias(y *yaml.Node, pos, depth int) (height int) {
	a, finished := c.anchors[y.Alias]
	if !finished {
		c.fail(pos, "this alias stands inside the value that it names, so it never ends", "point it at another anchor")
		return 0
	}
	span := c.nodes[a.index].span()
	c.bytes, c.added.bytes, c.added.nodes = c.bytes+a.bytes, c.added.bytes+a.bytes, c.added.nodes+span
	nodeLimit := max(maxAliasNodes, aliasFactor*(len(c.nodes)+span-c.added.nodes))
	byteLimit := max(maxAliasBytes, min(MaxSize, aliasFactor*len(c.src)))
	switch {
	case depth+a.height > MaxDepth:
		c.fault = c.doc.tooDeep(pos)
	case c.added.nodes > nodeLimit || c.added.bytes > byteLimit:
		c.fail(pos, fmt.Sprintf("alias expansion is over the limit of %d nodes or %d MiB", nodeLimit, byteLimit>>20),
			"look for aliases that repeat other aliases, or split the document")
	default:
		top := len(c.nodes)
		c.nodes = append(c.nodes, c.nodes[a.index:a.index+span]...)
		c.nodes[top].pos = uint32(pos)
		c.nodes[top].flags |= aliased
		c.doc.entangled = true
	}
	return a.height
}

// properties reads a node's tag and anchor, going to the source for what yaml.v3 loses.
func (c *converter) properties(y *yaml.Node, index int) {
	n := &c.nodes[index]
	pos := int(n.pos)
	written := c.src[min(pos, len(c.src)):]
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
		if n.kind == String && bytes.HasPrefix(written, []byte("!")) && (y.Value != "" || y.Anchor == "" && len(written) > 1 && written[1] <= ' ') {
			n.tag = strTag
		}
		return
	}
	c.doc.entangled = true
	var known bool
	if n.tag, known = tags[y.Tag]; !known {
		n.tag = strTag
		c.doc.remark(DroppedTag, pos, "the tag "+c.doc.quote([]byte(y.Tag), "here")+" is dropped, since JSON has no tags",
			`if the "!" is part of the value, put the value in quotes`)
	}
}

func (d *Document) tooDeep(offset int) *problem.Problem {
	return d.fail(offset, fmt.Sprintf("nesting is deeper than the limit of %d levels", MaxDepth), "flatten the document, or look for brackets that are never closed")
}
