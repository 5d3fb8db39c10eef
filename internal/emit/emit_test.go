package emit_test

import (
	"encoding/json"
	"testing"

	"gopkg.in/yaml.v3"

	"yamlsplit/internal/document"
	"yamlsplit/internal/emit"
	"yamlsplit/internal/testkit"
	"yamlsplit/internal/testkit/trees"
)

// checkWriters requires each way of writing a document, or an item, to read back to its value.
func checkWriters(t *testing.T, text string) (documents int) {
	t.Helper()
	for _, p := range testkit.Pieces(text) {
		doc, fault := (&document.Parser{Options: document.Options{Typing: document.Kubernetes}}).Parse(document.Input{Piece: p})
		if fault != nil {
			break // as a run that writes does
		}
		if doc == nil || doc.Root.IsNull() {
			continue
		}
		documents++
		readBack := func(how string, written []byte, n document.Node, typings ...document.Typing) {
			for _, typing := range typings {
				if got, err := trees.ToJSON(string(written), document.Options{Typing: typing}); err != nil || !testkit.SameJSON(got, string(emit.JSON(nil, n))) {
					t.Fatalf("%q\nas %s is %q\nwhich %s reads as %s (%v)\nnot %s", p.Text, how, written, typing, got, err, emit.JSON(nil, n))
				}
			}
		}
		readBack("JSON", emit.JSON(nil, doc.Root), doc.Root, document.Core)
		readBack("YAML", emit.YAML(nil, doc.Root), doc.Root, document.Kubernetes, document.Core)
		if view := emit.SourceView(doc); view != nil && string(view) != string(emit.Source(nil, doc)) {
			t.Fatalf("%q has the view %q and the source %q", p.Text, view, emit.Source(nil, doc))
		}
		if !doc.JSON {
			readBack("source", emit.Source(nil, doc), doc.Root, document.Kubernetes)
		}
		for _, value := range doc.Root.Pairs() {
			for item := range value.Items() {
				readBack("an item", emit.Item(nil, item), item, document.Kubernetes)
			}
		}
	}
	return documents
}

func TestWrittenDocumentsReadBack(t *testing.T) {
	g := testkit.NewGenerator(4)
	documents := 0
	for range 2000 {
		text := g.Document()
		documents += checkWriters(t, text) + checkWriters(t, g.Damage(text))
	}
	if documents < 2000 {
		t.Errorf("only %d documents were valid", documents)
	}
}

func FuzzWriters(f *testing.F) {
	testkit.SeedDocuments(f)
	f.Fuzz(func(t *testing.T, text string) { checkWriters(t, text) })
}

func TestJSONStringsMeanTheSameToGoYAML(t *testing.T) {
	text := "/ \"\\ \x00\x1B\x7F\u0085\u009F\u2028\u2029\uFEFF\uFFFE 😀 é\r\n\t<&> and a tail of several words"
	for i := range text {
		written := emit.String(nil, []byte(text[i:]))
		var viaJSON, viaYAML string
		if json.Unmarshal(written, &viaJSON) != nil || yaml.Unmarshal(written, &viaYAML) != nil || viaJSON != text[i:] || viaYAML != text[i:] {
			t.Errorf("%s is %q to JSON and %q to YAML", written, viaJSON, viaYAML)
		}
	}
}

func BenchmarkJSON(b *testing.B) {
	var roots []document.Node
	for _, p := range testkit.CorpusPieces(b) {
		doc, _ := new(document.Parser).Parse(document.Input{Piece: p})
		roots = append(roots, doc.Root)
	}
	var out []byte
	for b.Loop() {
		for _, root := range roots {
			out = emit.JSON(out[:0], root)
		}
	}
}
