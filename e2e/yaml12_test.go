//go:build e2e

package e2e

import (
	"encoding/json"
	"flag"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"yamlsplit/internal/problem"
	"yamlsplit/internal/syntax"
	"yamlsplit/internal/testkit"
)

var formDocuments = flag.Int("forms", 4000, "how many documents with rare forms to compare with a YAML 1.2 parser")

// shapesByYAML12 prints the shape of each text in a JSON array, or its error.
const shapesByYAML12 = `
const YAML = require("yaml");
function shape(node, doc) {
  if (YAML.isAlias(node)) return shape(node.resolve(doc), doc);
  if (YAML.isSeq(node)) return {sequence: node.items.map((item) => shape(item, doc))};
  if (YAML.isMap(node)) return {mapping: node.items.flatMap((p) => [shape(p.key, doc), shape(p.value, doc)])};
  return node?.value ?? "";
}
for (const text of JSON.parse(require("fs").readFileSync(0, "utf8"))) {
  // This parser takes no lone CR for a line break, and refuses some comment lines that begin with a tab.
  const fixed = text.replace(/\r(?!\n)/g, "\n").replace(/^\t(?=#|\r?\n)/gm, "#");
  const doc = YAML.parseDocument(fixed, {schema: "failsafe", uniqueKeys: false});
  console.log(JSON.stringify(doc.errors.length > 0 ? {error: doc.errors[0].message} : shape(doc.contents, doc)));
}
`

// tripsParser is valid text that the parser gets wrong: a tab below an indented comment,
// a tab between a dash and an anchor or tag, and an empty line after an escaped line break.
var tripsParser = regexp.MustCompile(`\n +#.*\n +\t|- *\t[ \t]*[&!]|\\\r?\n\s*[\r\n]`)

// shape returns a node's structure and text, with no types.
func shape(tree *syntax.Tree, i int) any {
	n := &tree.Nodes[i]
	if !n.IsCollection() {
		return string(tree.Bytes(n))
	}
	children := []any{}
	for child := i + 1; child < i+n.Span(); child += tree.Nodes[child].Span() {
		children = append(children, shape(tree, child))
	}
	if n.Kind == syntax.Mapping {
		return map[string]any{"mapping": children}
	}
	return map[string]any{"sequence": children}
}

// TestRareFormsAgreeWithYAML12 holds what only the scanner takes to JavaScript's yaml, an independent parser.
func TestRareFormsAgreeWithYAML12(t *testing.T) {
	g := testkit.NewGenerator(14)
	g.Level = testkit.Rare
	var texts []string
	var shapes []any
	for len(texts) < *formDocuments {
		text := g.Document()
		if len(texts)%2 == 0 {
			text = g.Damage(text)
		}
		pieces := testkit.Pieces(text)
		if len(pieces) != 1 || !strings.HasSuffix(text, "\n") || tripsParser.MatchString(text) {
			continue
		}
		var tree syntax.Tree
		if tree.Read(&problem.Origin{Input: problem.Input{Piece: pieces[0]}}) == nil && len(tree.Forms) > 0 {
			texts = append(texts, text)
			shapes = append(shapes, shape(&tree, 0))
		}
	}
	input, err := json.Marshal(texts)
	must(t, err)
	t.Setenv("NODE_PATH", filepath.Join(testkit.Root(), ".tools", "yaml", "node_modules"))
	wanted := testkit.Lines[any](t, pipe(t, input, "node", "-e", shapesByYAML12))
	for i, got := range shapes {
		if !reflect.DeepEqual(got, wanted[i]) {
			t.Errorf("%q\nis read as %q\nYAML 1.2:  %q", texts[i], got, wanted[i])
		}
	}
}
