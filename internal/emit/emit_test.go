package emit_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	"yamlsplit/internal/document"
	"yamlsplit/internal/emit"
	"yamlsplit/internal/testkit"
	"yamlsplit/internal/testkit/trees"
)

var asKubectl = document.Options{Typing: document.Kubernetes}

// checkWriters requires each way of writing a document, or an item, to read back to its value and tags.
func checkWriters(t *testing.T, text string) (documents int) {
	t.Helper()
	for _, p := range testkit.Pieces(text) {
		doc, prob := (&document.Parser{Options: asKubectl}).Parse(document.Input{Piece: p})
		if prob != nil {
			break // as a run that writes does
		}
		if doc == nil || doc.Root.IsNull() || doc.NotJSON != nil {
			continue
		}
		documents++
		asJSON, source := emit.JSON(nil, doc.Root), emit.Source(nil, doc)
		for _, written := range [][]byte{asJSON, emit.YAML(nil, doc.Root)} {
			got, err := trees.ToJSON(string(written), document.Options{Typing: document.Core})
			if err != nil || !testkit.SameJSON(got, string(asJSON)) {
				t.Fatalf("%q\nis written as %q\nwhich YAML 1.2 reads as %s (%v)", p.Text, written, got, err)
			}
		}
		readsBack(t, emit.YAML(nil, doc.Root), doc.Root)
		if view := emit.SourceView(doc); view != nil && !bytes.Equal(view, source) {
			t.Fatalf("%q has the view %q and the source %q", p.Text, view, source)
		}
		if !doc.JSON {
			readsBack(t, source, doc.Root)
		}
		for _, value := range doc.Root.Pairs() {
			for item := range value.Items() {
				readsBack(t, emit.Item(nil, item), item)
			}
		}
	}
	return documents
}

func readsBack(t *testing.T, written []byte, n document.Node) {
	t.Helper()
	want := emit.YAML(nil, n)
	var got []byte
	for _, p := range testkit.Pieces(string(written)) {
		if doc, _ := (&document.Parser{Options: asKubectl}).Parse(document.Input{Piece: p}); doc != nil {
			got = emit.YAML(got, doc.Root)
		}
	}
	sameZero := bytes.Equal(got, bytes.ReplaceAll(want, []byte("-0"), []byte("0"))) // kubectl reads -0 as 0
	if !bytes.Equal(got, want) && !sameZero {
		t.Fatalf("%q\nis written as %q\nwhich reads as %q\nnot %q", n.Document().Text, written, got, want)
	}
}

func TestYAMLKeepsTags(t *testing.T) {
	for input, want := range map[string]string{
		"{a: !Ref x, !k b: !Split [c], d: !!set {e}}":  "a: !Ref x\n!k b: !Split\n- c\nd: !!set\n  e: null\n",
		"%TAG !u! tag:example.org,2011:\n--- !u!1 [a]": "!<tag:example.org,2011:1>\n- a\n",
		`[!a%21b "x\ny", !t {}]`:                       "- !a%21b |-\n  x\n  y\n- !t {}\n",
	} {
		if got := emit.YAML(nil, trees.Parse(t, input).Root); string(got) != want {
			t.Errorf("%q is written as %q, want %q", input, got, want)
		}
	}
}

func TestDeepYAMLGrowsWithTheTree(t *testing.T) {
	text := strings.Repeat(`{"a":[`, 450) + strings.Repeat(`!t "x",`, 1000) + strings.Repeat("]}", 450)
	root := trees.Parse(t, text).Root
	written := emit.YAML(nil, root)
	if len(written) > 3*len(text) {
		t.Errorf("%d bytes became %d", len(text), len(written))
	}
	readsBack(t, written, root)
}

func TestWrittenDocumentsReadBack(t *testing.T) {
	g := testkit.NewGenerator(4)
	documents := 0
	for i := range 2000 {
		g.Level = testkit.Level(i % 3)
		text := g.Document()
		documents += checkWriters(t, text) + checkWriters(t, g.Damage(text))
	}
	if documents < 2000 {
		t.Errorf("only %d documents were valid", documents)
	}
}

func TestAMarkerStaysBeforeANoBreakSpace(t *testing.T) {
	if checkWriters(t, "--- \u00A0a\n") != 1 {
		t.Error("the document was not read")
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
		err := errors.Join(json.Unmarshal(written, &viaJSON), yaml.Unmarshal(written, &viaYAML))
		if err != nil || viaJSON != text[i:] || viaYAML != text[i:] {
			t.Errorf("%s is %q to JSON and %q to YAML", written, viaJSON, viaYAML)
		}
	}
}

func TestSpareRoomDoesNotChangeAString(t *testing.T) {
	for _, odd := range []string{"", "\"", "\n", "é", "\u2028"} {
		for at := range 40 {
			roomy := []byte(strings.Repeat("x", at) + odd + strings.Repeat("y\"", 20))
			for _, text := range [][]byte{roomy[:at], roomy[:at+len(odd)+1]} {
				got, want := emit.String(make([]byte, 0, 100), text), emit.String(nil, text)
				if string(got) != string(want) {
					t.Errorf("got %s, want %s", got, want)
				}
			}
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

func TestIndentAgreesWithTheStandardLibrary(t *testing.T) {
	g := testkit.NewGenerator(8)
	for range 300 {
		compact := emit.JSON(nil, trees.Parse(t, g.Document()).Root)
		var got, want bytes.Buffer
		out := bufio.NewWriter(&got)
		err := errors.Join(emit.Indent(out, compact, "  "), out.Flush(), json.Indent(&want, compact, "  ", "  "))
		if err != nil || got.String() != want.String() {
			t.Fatalf("%s is indented as\n%s\n(%v)", compact, &got, err)
		}
	}
}
