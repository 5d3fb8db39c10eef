package naming

import (
	"bytes"
	"errors"
	"path"
	"slices"
	"strings"
	"text/template"
	"text/template/parse"

	"yamlsplit/internal/kube"
	"yamlsplit/internal/problem"
)

// ownSlash stands for a slash that the template's author wrote, while the
// template runs. Only those make folders. No value of a document contains it.
const ownSlash = "\x00"

func withoutOwnSlash(text string) string { return strings.ReplaceAll(text, ownSlash, "_") }

// PathTemplate is the user's template for file names.
type PathTemplate struct {
	template *template.Template
}

// NewPathTemplate reads the value of --template.
func NewPathTemplate(text string) (*PathTemplate, error) {
	if strings.HasPrefix(text, "/") || slices.Contains(strings.Split(text, "/"), "..") {
		return nil, errors.New(`--template must stay inside the output folder: it cannot start with "/" or go through ".."`)
	}
	t, err := parseTemplate("--template", text)
	if err != nil {
		return nil, err
	}
	for _, part := range t.Templates() {
		markSlashes(part.Root)
	}
	return &PathTemplate{t}, nil
}

// Path returns a portable relative path with forward slashes, or "" for a
// document that has none of the template's fields and is to be Numbered.
func (t *PathTemplate) Path(o *kube.Object) (string, *problem.Problem) {
	rendered, fault := render(t.template, o)
	if fault != nil {
		return "", fault
	}
	parts := strings.Split(rendered, ownSlash)
	name := parts[len(parts)-1]
	switch stem := strings.TrimSuffix(name, path.Ext(name)); {
	case !o.IsNamed() && !hasLetterOrDigit(stem):
		return "", nil
	case stem == "":
		return "", o.Root.Problem("--template gives "+o.Key()+" an empty file name", `give the template a "default" for what this document lacks`)
	}
	var portable []string
	for i, part := range parts {
		if part != "" && (part != "." || i == len(parts)-1) {
			portable = append(portable, Portable(part))
		}
	}
	return strings.Join(portable, "/"), nil
}

// markSlashes puts ownSlash into the template's text and into the strings that it can print.
func markSlashes(node parse.Node) {
	switch n := node.(type) {
	case *parse.TextNode:
		n.Text = bytes.ReplaceAll(n.Text, []byte("/"), []byte(ownSlash))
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
	case *parse.PipeNode:
		for _, command := range n.Cmds {
			for i, arg := range command.Args {
				if s, ok := arg.(*parse.StringNode); ok && printsArgument(command.Args[0].String(), i) {
					s.Text = strings.ReplaceAll(s.Text, "/", ownSlash)
				}
				markSlashes(arg)
			}
		}
	}
}

func markBranch(n *parse.BranchNode) {
	markSlashes(n.List)
	markSlashes(n.ElseList)
}

// printsArgument reports whether a command's ith word reaches the output, rather than being compared or looked up.
func printsArgument(function string, i int) bool {
	return i == 0 || function == "replace" && i == 2 || slices.Contains([]string{"default", "print", "printf", "sprintf", "or"}, function)
}
