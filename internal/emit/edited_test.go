package emit_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"yamlsplit/internal/document"
	"yamlsplit/internal/emit"
	"yamlsplit/internal/testkit"
	"yamlsplit/internal/testkit/trees"
)

// editByName removes every entry whose key begins with "gone" and every item that is "gone", trims the
// value of "trim", and adds a key to the mapping under "add".
func editByName(root document.Node) document.Node {
	var gone []document.Node
	for _, n := range descendants(root) {
		for key, value := range n.Pairs() {
			if strings.HasPrefix(key.Text(), "gone") {
				gone = append(gone, value)
			}
		}
		for item := range n.Items() {
			if item.Is("gone") || item.Get("name").Is("gone") {
				gone = append(gone, item)
			}
		}
	}
	root = root.Without(gone)
	if value := root.Get("trim"); !value.IsNull() {
		root = root.WithStrings(map[document.Node]string{value: strings.TrimSpace(value.Text())})
	}
	if root.Get("add").Kind() != document.Missing {
		root = root.With("new", "add", "key")
	}
	return root
}

func descendants(n document.Node) []document.Node {
	all := []document.Node{n}
	for _, value := range n.Pairs() {
		all = append(all, descendants(value)...)
	}
	for item := range n.Items() {
		all = append(all, descendants(item)...)
	}
	return all
}

func TestEdited(t *testing.T) {
	for name, c := range map[string][2]string{
		"comments": {
			"# top\na:   'x' # why\n\n# above\ngone: 1 # beside\n  # below\n\nb: [ 1,2 ]\n# end\n",
			"# top\na:   'x' # why\n\n# above\n  # below\n\nb: [ 1,2 ]\n# end\n",
		},
		"first and last": {"gone1: 1\na: 1\ngone2:\n  # inside\n  b: 1\n# after\n", "a: 1\n# after\n"},
		"block scalar": {
			"a: |+\n  x\n\ngone: |\n  y\n  # text\n# comment\nb: 1\n", "a: |+\n  x\n\n# comment\nb: 1\n",
		},
		"kept blanks":   {"a: |+\n  x\ngone: |+\n  y\n\n\nb: 1 # c\n", "a: |+\n  x\nb: 1 # c\n"},
		"emptied":       {"a: 1 # c\nb:\n  c:\n    gone: 1\n", "a: 1 # c\n"},
		"beside a dash": {"- gone1: 1\n  gone2: 2\n  a: 1 # c\n  gone3: 3\n- b: 1\n", "- a: 1 # c\n- b: 1\n"},
		"items": {
			"a:\n- gone\n- x # c\n-   name: gone\n    b: 1\n-\n  name: y\n  gone: 1\n",
			"a:\n- x # c\n-\n  name: y\n",
		},
		"nested items": {"- - gone\n  - x # c\n", "- - x # c\n"},
		"flow":         {"a: 1 # c\nb: {gone: 1, 'd': \"# e\"} # f\n", "a: 1 # c\nb: # f\n  d: \"# e\"\n"},
		"trim quoted":  {"trim: 'it''s # x '  # c\nb: 1\n", "trim: \"it's # x\"  # c\nb: 1\n"},
		"trim block":   {"trim: | # c\n  x\n\nb: 1\n", "trim: x # c\n\nb: 1\n"},
		"add": {
			"add:\n    a: |+\n      x\n\n# c\nb: 1\n", "add:\n    a: |+\n      x\n\n    key: new\n# c\nb: 1\n",
		},
		"add to null": {"add: # c\nb: 1\n", "add: # c\n  key: new\nb: 1\n"},
		"tags":        {"a: !Ref x # c\nb: !If {gone: 1, c: !Ref z}\n", "a: !Ref x # c\nb: !If\n  c: !Ref z\n"},
		"tags anew":   {"gone: &x !Ref y\na: !If\n- *x\n", "a: !If\n- !Ref \"y\"\n"},
		"alias":       {"a: &x\n  b: 1 # c\n  gone: 1\nd: *x\n", "a: &x\n  b: 1 # c\nd:\n  b: 1\n"},
		"merged key": {
			"a: &x {b: 1, gone: 1} # c\nd:\n  <<: *x\n  e: 1 # f\n", "a: # c\n  b: 1\nd:\n  b: 1\n  e: 1 # f\n",
		},
		"lost anchor": {"# top\ngone: &x 1\na: *x # c\n", "# top\na: 1 # c\n"},
		"changed anchor": {
			"a: &x\n  gone: 1\n  b: 1 # c\nd: # e\n  <<: *x\n  gone: 2\n  f: 1 # g\n",
			"a: &x\n  b: 1 # c\nd: # e\n  <<: *x\n  f: 1 # g\n",
		},
		"kept merge": {
			"a: &x {b: 1}\nd:\n  gone: 1\n  <<: *x # c\n  e: 1 # f\n", "a: &x {b: 1}\nd:\n  <<: *x # c\n  e: 1 # f\n",
		},
		"lines in braces": {
			"a: {\n  b: { # c\n    gone: 1,\n    d: 1, # e\n  },\n  gone: [\n    1,\n  ]\n}\n",
			"a: {\n  b: { # c\n    d: 1, # e\n  },\n}\n",
		},
		"explicit key": {"a: 1 # c\n? gone\n: 1\n? b # d\n: 1\n", "a: 1 # c\n? b # d\n: 1\n"},
		"items removed and edited": {
			"- name: gone # 1\n- # 2\n  name: a # 3\n  gone: 1\n", "- # 2\n  name: a # 3\n",
		},
		"repeated key": {"gone: 1\na: 1\ngone: 1\n", "a: 1\n"},
		"directive":    {"%YAML 1.1\n---\n{gone: 1, a: 1}\n", "%YAML 1.1\n---\na: 1\n"},
	} {
		for _, lineEnd := range []string{"\n", "\r\n", "\r"} {
			text := strings.ReplaceAll(c[0], "\n", lineEnd)
			got := emit.Edited([]byte("before"), []byte(text), editByName(trees.Parse(t, text).Root))
			if want := "before" + strings.ReplaceAll(c[1], "\n", lineEnd); string(got) != want {
				t.Errorf("%s:\ngot  %q\nwant %q", name, got, want)
			}
		}
	}
}

func TestSortedKeysTakeTheirCommentsAlong(t *testing.T) {
	for name, c := range map[string][2]string{
		"comments": {"# b\nb: 1 # one\n\n# a\na: |\n  x\n# end\n", "# a\na: |\n  x\n# b\nb: 1 # one\n# end\n"},
		"header":   {"# licence\n\nb: 1\na: 2\n", "# licence\n\na: 2\nb: 1\n"},
		"Helm":     {"# Source: x\n# b\nb: 1\na: 2\n", "# Source: x\na: 2\n# b\nb: 1\n"},
		"nested":   {"k: # k\n  # z\n  z:\n  - 1\n  x: 2\n", "k: # k\n  x: 2\n  # z\n  z:\n  - 1\n"},
		"items":    {"- b: 1\n  # a\n  a: 2\n- {d: 1, c: 2}\n", "- # a\n  a: 2\n  b: 1\n- c: 2\n  d: 1\n"},
		"alias":    {"b: &x 1 # c\na: *x # d\n", "a: 1 # d\nb: &x 1 # c\n"},
		"merge":    {"a: &x {z: 1}\nb:\n  <<: *x\n  c: 2 # d\n", "a: &x {z: 1}\nb:\n  c: 2 # d\n  z: 1\n"},
		"flow": {
			"m: { # m\n  z: 1, # z\n  # a\n  a: '# x'\n  # end\n }\n",
			"m: # m\n  # a\n  a: \"# x\"\n  z: 1 # z\n# end\n",
		},
		"flow list": {"m: [\n  {b: 1, a: 2}, # one\n  3, # two\n ]\n", "m:\n- a: 2 # one\n  b: 1\n- 3 # two\n"},
		"merge's comments": {
			"a: &x {z: 1}\nb:\n  # above\n  <<: *x # beside\n  c: 2\n",
			"a: &x {z: 1}\nb:\n  c: 2\n  # above\n  # beside\n  z: 1\n",
		},
		"repeated in order": {"a: 1 # one\na: 1\nb: {d: 1, c: 2}\n", "# one\na: 1\nb:\n  c: 2\n  d: 1\n"},
		"no blank":          {"m: {b: x#y, a: 2}# m\n", "m: # m\n  a: 2\n  b: x#y\n"},
		"repeated key":      {"b: 1 # one\na: 2\nb: 1 # two\n", "a: 2\nb: 1 # two\n# one\n"},
		"kept blanks": {
			"b: |+ # b\n  # x\n# a\na: 1 # one\n\n# end\n", "# a\na: 1 # one\nb: | # b\n  # x\n# end\n",
		},
		"sorted": {"a: {b: 1}\n\nc: 1\n", "a: {b: 1}\n\nc: 1\n"},
	} {
		for _, lineEnd := range []string{"\n", "\r\n"} {
			text := strings.ReplaceAll(c[0], "\n", lineEnd)
			got := emit.Edited(nil, []byte(text), trees.Parse(t, text).Root.WithSortedKeys())
			if want := strings.ReplaceAll(c[1], "\n", lineEnd); string(got) != want {
				t.Errorf("%s:\ngot  %q\nwant %q", name, got, want)
			}
		}
	}
}

// numberComments makes each comment of a generated document differ from the others.
func numberComments(text string) (numbered string, comments []string) {
	parts := strings.Split(text, "# note")
	for i := range len(parts) - 1 {
		comments = append(comments, fmt.Sprintf("# note %d.", i))
		parts[i] += comments[i]
	}
	return strings.Join(parts, ""), comments
}

func TestAnyYAMLCanBeSortedAndKeepsEachComment(t *testing.T) {
	g := testkit.NewGenerator(24)
	var documents, damagedDocuments, comments, damagedComments int
	for i := range 3000 {
		g.Level = testkit.Level(i % 3)
		text, wanted := numberComments(g.Document())
		doc := document.ParseText([]byte(text), document.Options{})
		if doc == nil {
			continue
		}
		sorted := doc.Root.WithSortedKeys()
		got := emit.Edited(nil, doc.Text, sorted)
		back := document.ParseText(got, document.Options{})
		if back == nil || !sameJSON(back.Root, sorted) || !back.Root.IsIdentical(back.Root.WithSortedKeys()) {
			t.Fatalf("%q became %q, and should say %s", doc.Text, got, emit.JSON(nil, sorted))
		}
		documents++
		comments += len(wanted)
		values := emit.JSON(nil, sorted) // what looks like a comment may be a line of a block scalar
		damaged := slices.DeleteFunc(wanted, func(c string) bool {
			return bytes.Count(got, []byte(c)) == 1 || bytes.Contains(values, []byte(c))
		})
		if len(damaged) > 0 {
			t.Errorf("%q became %q, which lacks or repeats %q", text, got, damaged)
			damagedDocuments++
			damagedComments += len(damaged)
		}
	}
	t.Logf("%d of %d comments were lost or repeated, in %d of %d documents",
		damagedComments, comments, damagedDocuments, documents)
}

// editAtRandom removes some nodes, changes a scalar and adds a key, each at a place chosen blindly.
func editAtRandom(random *rand.Rand, root document.Node) document.Node {
	pick := func() document.Node {
		all := descendants(root)
		return all[random.IntN(len(all))]
	}
	root = root.Without([]document.Node{pick(), pick(), pick()})
	if n := pick(); n.Kind() < document.Sequence {
		root = root.WithStrings(map[document.Node]string{n: []string{"x", "no", "a\nb\n\n", " # "}[random.IntN(4)]})
	}
	if root.Kind() == document.Mapping && root.Get("metadata").Kind() == document.Mapping {
		root = root.With("shop", "metadata", "namespace")
	}
	return root
}

// linesLacking counts the lines of a that b has fewer of.
func linesLacking(a, b []byte) (n int) {
	have := map[string]int{}
	for line := range bytes.Lines(b) {
		have[string(line)]++
	}
	for line := range bytes.Lines(a) {
		have[string(line)]--
		if have[string(line)] < 0 {
			n++
		}
	}
	return n
}

// kubectl's reader is the judge of what the text says.
func TestEditedCorpusReadsBack(t *testing.T) {
	random := rand.New(rand.NewPCG(15, 4))
	edits, rewritten := 0, 0
	for _, path := range testkit.Corpus(t) {
		for _, piece := range testkit.Pieces(string(testkit.Read(t, path))) {
			const marker = "# This line is lost if the document is written anew.\n"
			if piece.Start == piece.End || len(piece.Text) > 20<<10 {
				continue
			}
			for _, lineEnd := range []string{"\n", "\n", "\r\n"} {
				text := string(piece.Text[piece.Start:piece.End]) + "last: 1\n" + marker
				text = strings.ReplaceAll(text, "\n", lineEnd)
				edited := editAtRandom(random, trees.Parse(t, text).Root)
				got := emit.Edited(nil, []byte(text), edited)
				want, _ := yaml.YAMLToJSON(emit.JSON(nil, edited))
				if back, err := yaml.YAMLToJSON(got); err != nil || !bytes.Equal(back, want) {
					t.Fatalf("%s:%d: %v\n%s\nshould say\n%s", path, piece.Line, err, got, want)
				}
				edits++
				// The edits write at most 4 lines for a scalar, 1 for a namespace, and 3 beside a dash.
				if !bytes.Contains(got, []byte(marker[:20])) || linesLacking(got, []byte(text)) > 8 {
					rewritten++
				}
			}
		}
	}
	if t.Logf("%d of %d edits changed other lines", rewritten, edits); rewritten*50 > edits {
		t.Error("that is more than the corpus's flow style and repeated keys explain")
	}
}

// sameJSON allows for a number that is spelt another way.
func sameJSON(a, b document.Node) bool {
	return testkit.SameJSON(string(emit.JSON(nil, a)), string(emit.JSON(nil, b)))
}

func TestEditedAnyYAMLReadsBack(t *testing.T) {
	random := rand.New(rand.NewPCG(15, 5))
	var texts []string
	for _, c := range testkit.Suite(t) {
		texts = append(texts, c.YAML)
	}
	texts = slices.Repeat(texts, 5)
	g := testkit.NewGenerator(15)
	for i := range 1500 {
		g.Level = testkit.Level(i % 3)
		texts = append(texts, g.Document())
	}
	for _, stream := range texts {
		for _, piece := range testkit.Pieces(stream) {
			doc, _ := new(document.Parser).Parse(document.Input{Piece: piece})
			if doc == nil || doc.NotJSON != nil || doc.Root.Len() == 0 {
				continue
			}
			edited := editAtRandom(random, doc.Root)
			got := emit.Edited(nil, emit.Source(nil, doc), edited)
			if back := document.ParseText(got, document.Options{}); back == nil ||
				back.Root.Digest() != edited.Digest() && !sameJSON(back.Root, edited) {
				t.Fatalf("%q became %q, and should say %s", piece.Text, got, emit.JSON(nil, edited))
			}
		}
	}
}
