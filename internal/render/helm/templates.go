package helm

import (
	"bytes"
	"path/filepath"
	"strings"
	"text/template/parse"

	"yamlsplit/internal/problem"
)

// templateLine is a line of a template that writes something.
type templateLine struct {
	file   *problem.Origin
	number int
	offset int    // of its first text or action
	start  string // the text with which it begins, without the indentation
	rest   string // the text after its last action
	indent int    // of that text, or what "indent" or "nindent" gives its action
	// action is the offset of the first action that writes something, or 0. Such a line may write many.
	action int
	calls  []string // the named templates that it includes
}

// offsetOf returns the offset in the template for a column of a line that this one wrote.
func (l *templateLine) offsetOf(rendered string, column int) int {
	inText := max(column-1-indentOf(rendered), 0)
	if l.action > 0 && (inText >= len(l.start) || !strings.HasPrefix(strings.TrimSpace(rendered), l.start)) {
		return l.action
	}
	return l.offset + min(inText, len(l.start))
}

// templates are those of one chart.
type templates struct {
	lines    map[string][]*templateLine // by a file's path, or the name that "define" gives
	expanded map[string][]*templateLine
	texts    [][]byte
}

func readTemplates(chart *Chart) *templates {
	t := &templates{lines: map[string][]*templateLine{}, expanded: map[string][]*templateLine{}}
	for _, file := range chart.contents().files {
		if !strings.HasPrefix(file.name, "templates/") {
			continue
		}
		path := filepath.Join(chart.Folder, filepath.FromSlash(file.name))
		origin := chart.origin(path)
		t.texts = append(t.texts, origin.Text)
		trees := map[string]*parse.Tree{}
		parser := parse.New(path)
		parser.Mode = parse.SkipFuncCheck
		_, _ = parser.Parse(string(origin.Text), "", "", trees) // Helm ignores a file that fails here
		for name, tree := range trees {
			reader := lineReader{file: origin}
			reader.read(tree.Root)
			t.lines[name] = reader.lines
		}
	}
	return t
}

// expand returns a file's lines. Each that includes a named template is followed by the lines of that.
func (t *templates) expand(path string) []*templateLine {
	const mostDepth = 8
	if t.expanded[path] != nil {
		return t.expanded[path]
	}
	var all []*templateLine
	budget := 20_000 // of included lines, since templates can include each other without end
	var add func(name string, depth int)
	add = func(name string, depth int) {
		for _, line := range t.lines[name] {
			// The actions of a named template are no better a place than the line that includes it.
			if depth == 0 || line.start != "" || line.indent > 0 || line.rest != "" {
				all = append(all, line)
			}
			for _, called := range line.calls {
				if budget--; depth < mostDepth && budget > 0 {
					budget -= len(t.lines[called])
					add(called, depth+1)
					all = append(all, line) // for what the included template's actions write last
				}
			}
		}
	}
	add(path, 0)
	t.expanded[path] = all
	return all
}

// lineReader turns a template's tree into lines.
type lineReader struct {
	file  *problem.Origin
	lines []*templateLine
}

func (r *lineReader) read(list *parse.ListNode) {
	if list == nil {
		return
	}
	for _, node := range list.Nodes {
		switch node := node.(type) {
		case *parse.TextNode:
			r.readText(node)
		case *parse.ActionNode:
			if len(node.Pipe.Decl) == 0 {
				readPipe(r.actionAt(node), node.Pipe)
			}
		case *parse.TemplateNode:
			line := r.actionAt(node)
			line.calls = append(line.calls, node.Name)
		case *parse.IfNode:
			r.readBranch(node.BranchNode)
		case *parse.RangeNode:
			r.readBranch(node.BranchNode)
		case *parse.WithNode:
			r.readBranch(node.BranchNode)
		}
	}
}

func (r *lineReader) readBranch(branch parse.BranchNode) {
	r.read(branch.List)
	r.read(branch.ElseList)
}

// lineAt returns the line that holds an offset, and whether nothing was read of it before.
func (r *lineReader) lineAt(offset int) (line *templateLine, isNew bool) {
	number := r.file.Place(offset).Line
	if len(r.lines) > 0 && r.lines[len(r.lines)-1].number == number {
		return r.lines[len(r.lines)-1], false
	}
	line = &templateLine{file: r.file, number: number, offset: offset}
	r.lines = append(r.lines, line)
	return line, true
}

func (r *lineReader) readText(node *parse.TextNode) {
	offset := int(node.Pos)
	for text := range strings.Lines(string(node.Text)) {
		if words := strings.TrimSpace(text); words != "" {
			line, isNew := r.lineAt(offset + strings.Index(text, words))
			if isNew {
				line.start, line.indent = words, indentOf(text)
			} else {
				line.rest = words
			}
		}
		offset += len(text)
	}
}

func (r *lineReader) actionAt(node parse.Node) *templateLine {
	opening := max(bytes.LastIndex(r.file.Text[:node.Position()], []byte("{{")), 0)
	line, _ := r.lineAt(opening)
	line.rest = ""
	if line.action == 0 {
		line.action = int(node.Position())
	}
	return line
}

// readPipe notes the templates that an action includes, and how far it indents its output.
func readPipe(line *templateLine, pipe *parse.PipeNode) {
	for _, command := range pipe.Cmds {
		function := command.Args[0].String()
		for i, arg := range command.Args {
			switch arg := arg.(type) {
			case *parse.PipeNode:
				readPipe(line, arg)
			case *parse.StringNode:
				if function == "include" && i == 1 {
					line.calls = append(line.calls, arg.Text)
				}
			case *parse.NumberNode:
				if (function == "indent" || function == "nindent") && line.start == "" {
					line.indent = int(arg.Int64)
				}
			}
		}
	}
}
