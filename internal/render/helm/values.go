package helm

import (
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/emit"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/render"
	"yamlsplit/internal/repo"
)

// Values is one layer of a release's values. It also stands for a chart's other YAML files.
type Values struct {
	// Problem is why the values cannot be read or parsed, if they cannot.
	Problem *problem.Problem

	text      []byte
	root      document.Node // of the first document
	start     problem.Place
	isPrivate bool
	isPulled  bool // it is a file of a pulled chart
}

// largestFile bounds what is read of a chart. Helm itself refuses a file of more than 5 MiB.
const largestFile = 32 << 20

var asHelm = render.Reading{Typing: document.Kubernetes}

// ReadValues reads a file through a gate.
func ReadValues(tree *repo.Tree, gate repo.Gate, path string) Values {
	start := problem.Place{File: path, Line: 1}
	text, err := gate.ReadUpTo(path, largestFile)
	if err != nil {
		return Values{start: start, Problem: problem.New(start, "cannot read it: "+err.Error(), "")}
	}
	reading := asHelm
	reading.IsPrivate = tree.IsPrivate(path)
	values := parsedValues(render.Parse(path, text, reading), start)
	values.isPrivate = reading.IsPrivate
	values.isPulled = tree.IsApart()
	return values
}

// TreeValues returns the values that an object holds as a mapping.
func TreeValues(n document.Node) Values {
	return Values{text: emit.JSON(nil, n), root: n, start: n.Place()}
}

// TextValues returns the values that an object holds as a string of YAML.
func TextValues(outputs *render.Outputs, n document.Node) Values {
	values := parsedValues(outputs.ParseInline(n, asHelm), n.Place())
	if values.Problem != nil {
		values.Problem.Message = "these values are not valid YAML: " + values.Problem.Message
		values.Problem.IsSecret = true
	}
	return values
}

func parsedValues(parsed *render.Parsed, start problem.Place) Values {
	values := Values{text: parsed.Text, root: parsed.First(), start: start}
	if len(parsed.Problems) > 0 {
		values.Problem = parsed.Problems[0]
	}
	return values
}

// problem returns an error at a node, or at the start for the zero Node. Values hold passwords, so it shows none.
func (v Values) problem(n document.Node, message, hint string) *problem.Problem {
	if n.Kind() != document.Missing {
		return n.MaskedProblem(message, hint)
	}
	p := problem.New(v.start, message, hint)
	p.IsSecret = true
	return p
}

// keyOr returns the key of a node below root, or else the node. A block begins on the line after its key.
func keyOr(root, n document.Node) document.Node {
	for key, value := range root.Pairs() {
		if value == n {
			return key
		} else if found := keyOr(value, n); found != n {
			return found
		}
	}
	for item := range root.Items() {
		if found := keyOr(item, n); found != n {
			return found
		}
	}
	return n
}

// HasVariable reports whether a text has a variable that a deployer fills in.
func HasVariable(text string) bool {
	return strings.Contains(text, "${") || strings.Contains(text, "$ARGOCD_")
}

// eachValue calls visit with each string and number below a node, keys aside.
func eachValue(n document.Node, visit func(document.Node)) {
	for _, value := range n.Pairs() {
		eachValue(value, visit)
	}
	for item := range n.Items() {
		eachValue(item, visit)
	}
	if n.Kind() == document.String || n.Kind() == document.Number {
		visit(n)
	}
}
