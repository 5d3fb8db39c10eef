package document_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"yamlsplit/internal/document"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/testkit"
	"yamlsplit/internal/testkit/trees"
)

func TestValues(t *testing.T) {
	const object = "apiVersion: v1\nkind: A\nv: "
	const objectJSON = `{"apiVersion":"v1","kind":"A","v":`
	for input, want := range map[string]string{
		`"123"`:                              `"123"`,
		"--- |1-":                            `""`,
		"z: 1\na: 2":                         `{"z":1,"a":2}`,
		"on: [yes, 0644, 0o17, 1.10, 1_000]": `{"on":["yes","0644",15,1.10,"1_000"]}`,
		"n: 123456789012345678901234567890":  `{"n":123456789012345678901234567890}`,
		"b: &b {x: 1}\nv: {x: 2, <<: *b}":    `{"b":{"x":1},"v":{"x":2}}`,
		"v: |\n  last":                       `{"v":"last\n"}`,
		"a: &a !Ref x\nb: [*a, !!str 1, !!set {c}]": `{"a":{"!Ref":"x"},"b":[{"!Ref":"x"},"1",{"c":null}]}`,
		object + "!Ref x":    objectJSON + `"x"}`,
		"[//host/share, /*]": `["//host/share","/*"]`,
		"see\n[the list]":    `"see [the list]"`,
		"<<: [{a: 1}, {a: 2, b: 2}]\n<<: {<<: {c: 3}, b: 3}": `{"a":1,"b":3,"c":3}`,
		"a: &b.c |\r  x\r\r\nd: [e?f]\r":                     `{"a":"x\n","d":["e?f"]}`,
		"v: ! 12":                                            `{"v":"12"}`,
		`{"a":"\/\ud83d\ude00"}`:                             `{"a":"/😀"}`,
		object + "[yes, 0644, 2024-01-15]":                   objectJSON + `[true,420,"2024-01-15"]}`,
		object + "{x: 2, <<: {x: 1}}":                        objectJSON + `{"x":1}}`,
	} {
		if got, err := trees.ToJSON(input, document.Options{}); got != want {
			t.Errorf("%q: got %s (%v), want %s", input, got, err, want)
		}
	}
}

func TestFaults(t *testing.T) {
	for _, c := range []struct{ input, place, words string }{
		{"a: 1\nb:\n\tc: 2\n", "3:1", "a tab"},
		{"a:\n  b: 1\n c: 2\n", "3:2", "indentation"},
		{"a: 1\n  b: 2\n", "2:3", "indented under a key"},
		{"a: 1\nb\nc: 3\n", "2:1", "neither"},
		{"a: 1\nb:2\nc: 3\n", "2:1", "needs a space"},
		{"a: 1\n---\n\nb: c: d\n", "4:5", "must be quoted"},
		{"é: 1\r\nü: x: y\r\n", "2:5", "must be quoted"},
		{"a: 1\rb: x: y\r", "2:5", "must be quoted"},
		{"a: \"open\nb: 2\n", "1:4", "never closed"},
		{"a: \"open\nb: \"two\"\n", "1:4", "never closed"},
		{"a: [1, 2\nb: 3\n", "1:4", "never closed"},
		{"a: {{ .Values.a }}\n", "1:4", "unrendered"},
		{"a: 1\n{{- if .x }}\nb: 2\n", "2:1", "unrendered"},
		{"```yaml\na: 1\n```\n", "1:1", "code fence"},
		{"a:\n\u00A0\u00A0b: 1\n", "2:1", "no-break"},
		{"a: 1\nb: caf\xE9\n", "2:7", "not UTF-8"},
		{"a\x00:\x00", "1:2", "UTF-16"},
		{"a: &x 1\n---\nb: *x\n", "3:4", "no anchor"},
		{"a: [http://x/y?z]\nb: \"\\/\"\n\t\nc: &c.d [e?f, \"g]\n", "4:15", "never closed"},
		{"a:\n \tb: 1\n c: 2\n", "2:2", "a tab"},
		{"a: [?x]\nb: {{ .x }}\n", "2:4", "unrendered"},
		{"a: [\n  b?c\n]\n", "2:4", `unquoted "?"`},
		{"xs:\n  {% for x in xs %}\n  - a\n", "2:3", "Jinja"},
		{"a: {% if b %}1{% endif %}\n", "1:4", "Jinja"},
		{"{\n  // note\n  \"a\": 1\n}\n", "2:3", "comment"},
		{"{\"a\": [1,], \"b\": true // note\n}\n", "1:23", "comment"},
		{"/* note */\n{\"a\": 1}\n", "1:1", "comment"},
		{"{\"a\": 1}\n// note\n", "2:1", "comment"},
		{"Fetching...\n\n[1]\n[2]\n", "1:1", "before a JSON value"},
		{"Fetching...\r{\n  \"a\": 1\n}\n", "1:1", "before a JSON value"},
		{"Fetching...\n1\n2\n", "1:1", "before a JSON value"},
		{"Fetching...\n  \"a\"\n", "1:1", "before a JSON value"},
		{"WARN: slow\n{\"a\":1}\n", "1:1", "before a JSON value"},
		{"[INFO] go\n{\"a\":1}\n", "1:1", "before a JSON value"},
		{"a: [\n{\"b\":1}\nc: 2\n", "1:4", "never closed"},
		{"!t a: 1\n", "1:1", "tag of a key"},
		{"<<: !t {a: 1}\n", "1:5", "tag of a merged"},
		{"%TAG !a! b\n--- !a!c 1\n--- !a!c 2\n", "3:5", "tag handle"},
		{strings.Repeat("%TAG !a! b\n", 500) + "--- 1\n", "410:1", "limit of 4 KiB"},
		{"a: 1\n<<<<<<< HEAD\nb: 1\n=======\n", "2:1", "merge conflict"},
		{"kind: A\na: 1\n---kind: B\n", "3:1", "glued"},
		{"kind: A\na: 1\nkind: B\na: 2\n", "3:1", `no "---"`},
		{"  a: 1\nb: 2\n", "2:1", "indentation"},
		{"{\"a\":1}\n{\"b\":}x\n", "2:7", "more text"},
		{"a: 1\n----\nb: 2\n", "2:1", "mistyped"},
		{"a: 1\n—\nb: 2\n", "2:1", "mistyped"},
		{"WARNING: insecure file. Location: /x\n---\na: 1\n", "1:1", "program's message"},
		{"\uFEFFa:\u00A0b\n", "1:3", "no-break"},
		{"\t{{", "1:2", "unrendered"},
		{"%YAML 1.2\n\uFEFF%YAML 1.2\n---\na: 1\n", "2:1", "one %YAML"},
		{"a: .inf\n", "1:4", "infinity"},
		{"a: 0x" + strings.Repeat("f", 100_000), "1:4", "limit of 100000 digits"},
		{"a: &x [*x]\n", "1:8", "never ends"},
		{strings.Repeat("[", 100_000), "1:", "limit of 1000 levels"},
		{strings.Repeat("- ", 1001) + "x", "1:2001", "limit of 1000 levels"},
		{aliasBomb("x", 10), "", "alias expansion"},
		{aliasBomb(strings.Repeat("x", 100_000), 4), "", "alias expansion"},
	} {
		_, err := trees.ToJSON(c.input, document.Options{})
		p, _ := errors.AsType[*problem.Problem](err)
		if p == nil || !strings.HasPrefix(p.Error(), "f:"+c.place) ||
			!strings.Contains(p.Message, c.words) || p.Hint == "" {
			t.Errorf("%.60q: got %v, want %s at %s", c.input, err, c.words, c.place)
		}
	}
}

func aliasBomb(leaf string, levels int) string {
	text := "l0: &l0 " + leaf + "\n"
	for i := range levels {
		text += fmt.Sprintf("l%d: &l%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*l%d, ", i), 9))
	}
	return text
}

func TestNoFaultShowsASecret(t *testing.T) {
	g := testkit.NewGenerator(5)
	faults := 0
	for range 5000 {
		value := g.Pick("", "'", `"`, "*", "!", "&", "{", "[", "@", "| ", "a: ") + "PLACEHOLDER" +
			g.Pick("", "'", `"`, "}", ": x", `\q"`)
		head, body := "apiVersion: v1\nkind: Secret\n", g.Damage("  user: x\n  password: "+value+"\n")
		_, err := trees.ToJSON(g.Pick(head+"stringData:\n"+body, "data:\n"+body+"\n"+head), document.Options{})
		if p, ok := errors.AsType[*problem.Problem](err); ok {
			faults++
			if strings.Contains(fmt.Sprint(*p), "HOLDER") &&
				!strings.Contains(body, "---") && !strings.Contains(body, "...") {
				t.Fatalf("%q: %+v", body, *p)
			}
		}
	}
	if faults < 1000 {
		t.Errorf("only %d faults", faults)
	}
}

func TestAStaleNodePanics(t *testing.T) {
	var parser document.Parser
	pieces := testkit.Pieces("a: 1\n---\nb: 2\n")
	first, _ := parser.Parse(document.Input{Piece: pieces[0]})
	kept := first.Root.Clone()
	if _, prob := parser.Parse(document.Input{Piece: pieces[1]}); prob != nil || !kept.Get("a").Is("1") {
		t.Fatalf("the clone did not outlive its document (%v)", prob)
	}
	defer func() {
		if recover() == nil {
			t.Error("a node of the first document can still be read")
		}
	}()
	first.Root.Get("b")
}

func TestKeptDocumentsLastUntilTheRelease(t *testing.T) {
	parser := document.Parser{KeepsAll: true}
	for range 2 { // the second time, its memory has been used before
		var roots []document.Node
		for i := range 50 {
			text := fmt.Sprintf("a: &a {k: \"%d\\t\"}\nb: {<<: *a}\n", i)
			doc, _ := parser.Parse(document.Input{Piece: testkit.Pieces(text)[0]})
			roots = append(roots, doc.Root)
		}
		for i, root := range roots {
			if got := root.Get("b", "k").Text(); got != fmt.Sprint(i, "\t") {
				t.Errorf("document %d has %q", i, got)
			}
		}
		parser.Release()
		for i, root := range roots {
			if tree, _ := root.Raw(); tree.Nodes != nil {
				t.Errorf("document %d can still be read", i)
			}
		}
	}
}

func BenchmarkParse(b *testing.B) {
	pieces := testkit.CorpusPieces(b)
	var parser document.Parser
	for b.Loop() {
		for _, p := range pieces {
			if _, prob := parser.Parse(document.Input{Piece: p}); prob != nil {
				b.Fatal(prob)
			}
		}
	}
}

func TestAParserDoesNotGrowWithTheStream(t *testing.T) {
	var parser document.Parser
	in := document.Input{Piece: testkit.Pieces("a: &a {b: 1}\n<<: *a\n")[0]}
	room := 0
	for i := range 50 {
		doc, _ := parser.Parse(in)
		tree, _ := doc.Root.Raw()
		if i > 2 && cap(tree.Nodes) > room {
			t.Fatalf("document %d has room for %d nodes, and the one before for %d", i, cap(tree.Nodes), room)
		}
		room = cap(tree.Nodes)
	}
}

func TestASiteShowsNoOtherValue(t *testing.T) {
	root := trees.Parse(t, "kind: Secret\ndata:\n  a: one\n  b: two # hidden\n  c: {d: three, e: hidden}\n").Root
	for path, want := range map[string]string{"a": "  a: one", "b": "  b: two", "c d": ""} {
		p := root.Get("data").Get(strings.Fields(path)...).Site().Problem("", "")
		if got := p.Excerpt.Before + p.Excerpt.After; got != want {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
}

func TestFirstOutlivesOtherParsing(t *testing.T) {
	first := document.First([]byte("# a comment\n---\na: one\n"))
	for range document.Each([]byte("a: two\n")) {
		if got := first.Get("a").Text(); got != "one" {
			t.Errorf("got %q", got)
		}
	}
}
