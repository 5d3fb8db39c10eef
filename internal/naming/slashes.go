package naming

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"text/template/parse"
)

// Only the slashes that the user wrote make folders, so while a path template runs, each of those is
// ownSlash. No value of a document contains it. Whatever compares text or looks it up must see the two alike.
const ownSlash = "\x00"

func marked(text string) string   { return strings.ReplaceAll(text, "/", ownSlash) }
func unmarked(text string) string { return strings.ReplaceAll(text, ownSlash, "/") }

func withoutOwnSlash(text string) string { return strings.ReplaceAll(text, ownSlash, "_") }

func unmarkedValue(v value) value {
	switch v := v.(type) {
	case string:
		return unmarked(v)
	case null:
		return nil
	}
	return v
}

// markedText is an argument of printf. Verbs that encode it, such as %q and %x, see real slashes.
type markedText string

func (t markedText) Format(out fmt.State, verb rune) {
	text := string(t)
	if verb != 's' && verb != 'v' {
		text = unmarked(text)
	}
	fmt.Fprintf(out, fmt.FormatString(out, verb), text)
}

// unmarkFunction is what a template calls unmarkedValue.
const unmarkFunction = "_"

// readingBuiltIns are text/template's own functions that look at their arguments, and know nothing of ownSlash.
var readingBuiltIns = []string{"eq", "ne", "lt", "le", "gt", "ge", "html", "js", "urlquery"}

// markSlashes puts ownSlash into the template's text and strings.
func markSlashes(node parse.Node) {
	switch n := node.(type) {
	case *parse.TextNode:
		n.Text = bytes.ReplaceAll(n.Text, []byte("/"), []byte(ownSlash))
	case *parse.StringNode:
		n.Text = marked(n.Text)
	case *parse.ListNode:
		if n != nil {
			for _, child := range n.Nodes {
				markSlashes(child)
			}
		}
	case *parse.IfNode:
		markBranch(&n.BranchNode)
	case *parse.WithNode:
		markBranch(&n.BranchNode)
	case *parse.RangeNode:
		markBranch(&n.BranchNode)
	case *parse.ActionNode:
		markSlashes(n.Pipe)
	case *parse.TemplateNode:
		markSlashes(n.Pipe)
	case *parse.ChainNode:
		markSlashes(n.Node)
	case *parse.PipeNode:
		if n != nil {
			markPipe(n)
		}
	}
}

func markBranch(n *parse.BranchNode) {
	markSlashes(n.Pipe)
	markSlashes(n.List)
	markSlashes(n.ElseList)
}

// markPipe also has the readingBuiltIns' arguments unmarked: "a | eq b" becomes "a | _ | eq (_ b)".
func markPipe(pipe *parse.PipeNode) {
	var commands []*parse.CommandNode
	for i, command := range pipe.Cmds {
		for _, arg := range command.Args {
			markSlashes(arg)
		}
		if slices.Contains(readingBuiltIns, command.Args[0].String()) {
			if i > 0 {
				commands = append(commands, callUnmark())
			}
			for k, arg := range command.Args[1:] {
				call := []*parse.CommandNode{callUnmark(arg)}
				command.Args[1+k] = &parse.PipeNode{NodeType: parse.NodePipe, Cmds: call}
			}
		}
		commands = append(commands, command)
	}
	pipe.Cmds = commands
}

func callUnmark(args ...parse.Node) *parse.CommandNode {
	function := []parse.Node{parse.NewIdentifier(unmarkFunction)}
	return &parse.CommandNode{NodeType: parse.NodeCommand, Args: append(function, args...)}
}
