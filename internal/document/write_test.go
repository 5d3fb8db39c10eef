package document

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	"yamlsplit/internal/testkit"
)

// toJSON converts a stream to NDJSON, or returns its first fault.
func toJSON(text string, schema Schema) (string, error) {
	var out []byte
	for _, p := range pieces(text) {
		doc, fault := (&Parser{Options: Options{Schema: schema}}).Parse(Input{Piece: p, File: "f"})
		switch {
		case fault != nil:
			return "", fault
		case doc == nil:
		case doc.NotJSON != nil:
			return "", doc.NotJSON
		default:
			out = append(doc.Root.AppendJSON(out), '\n')
		}
	}
	return strings.TrimSuffix(string(out), "\n"), nil
}

func sameJSON(a, b string) bool {
	var x, y any
	if a == b {
		return true
	}
	return json.Unmarshal([]byte(a), &x) == nil && json.Unmarshal([]byte(b), &y) == nil && reflect.DeepEqual(x, y)
}

// checkWriters requires each way of writing a document, or an item, to read back to its value.
func checkWriters(t *testing.T, text string) (documents int) {
	t.Helper()
	for _, p := range pieces(text) {
		doc, fault := (&Parser{Options: Options{Schema: Kubernetes}}).Parse(Input{Piece: p})
		if fault != nil {
			break // as a run that writes does
		}
		if doc == nil || doc.Root.IsNull() {
			continue
		}
		documents++
		readBack := func(how string, written []byte, n Node, schemas ...Schema) {
			for _, schema := range schemas {
				if got, err := toJSON(string(written), schema); err != nil || !sameJSON(got, string(n.AppendJSON(nil))) {
					t.Fatalf("%q\nas %s is %q\nwhich %s reads as %s (%v)\nnot %s", p.Text, how, written, schema, got, err, n.AppendJSON(nil))
				}
			}
		}
		readBack("JSON", doc.Root.AppendJSON(nil), doc.Root, Core)
		readBack("YAML", doc.Root.AppendYAML(nil), doc.Root, Kubernetes, Core)
		if view := doc.SourceView(); view != nil && string(view) != string(doc.AppendSource(nil)) {
			t.Fatalf("%q has the view %q and the source %q", p.Text, view, doc.AppendSource(nil))
		}
		if !doc.JSON {
			readBack("source", doc.AppendSource(nil), doc.Root, Kubernetes)
		}
		for _, value := range doc.Root.Pairs() {
			for item := range value.Items() {
				readBack("an item", item.AppendItem(nil), item, Kubernetes)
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
	seedDocuments(f)
	f.Fuzz(func(t *testing.T, text string) { checkWriters(t, text) })
}

func TestJSONStringsMeanTheSameToGoYAML(t *testing.T) {
	text := "/ \"\\ \x00\x1B\x7F\u0085\u009F\u2028\u2029\uFEFF\uFFFE 😀 é\r\n\t<&> and a tail of several words"
	for i := range text {
		written := AppendString(nil, []byte(text[i:]))
		var viaJSON, viaYAML string
		if json.Unmarshal(written, &viaJSON) != nil || yaml.Unmarshal(written, &viaYAML) != nil || viaJSON != text[i:] || viaYAML != text[i:] {
			t.Errorf("%s is %q to JSON and %q to YAML", written, viaJSON, viaYAML)
		}
	}
}
