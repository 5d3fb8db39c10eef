package document

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"yamlsplit/internal/split"
	"yamlsplit/internal/testkit"
)

func pieces(text string) (found []split.Piece) {
	for s := split.New(strings.NewReader(text), MaxSize); ; {
		p, err := s.Next()
		if err != nil {
			return found
		}
		found = append(found, p)
	}
}

// dump lists a reader's nodes with all that later steps look at.
func dump(t *tree) (lines []string) {
	for i := range t.nodes {
		n := &t.nodes[i]
		line := fmt.Sprintf("kind %d style %d tag %d at %d: ", n.kind, n.style, n.tag, n.pos)
		if n.isCollection() {
			lines = append(lines, line+fmt.Sprint(n.from, n.size))
		} else {
			lines = append(lines, line+fmt.Sprintf("%q", t.text(n)))
		}
	}
	return lines
}

// compareReaders fails the test unless the scanner declines each document or agrees with yaml.v3.
func compareReaders(t *testing.T, text string) (taken, declined int) {
	t.Helper()
	for _, p := range pieces(text) {
		chars := surveyText(p.Text)
		if p.Start == p.End || chars.invalid >= 0 {
			continue
		}
		fast, slow := new(Parser).reset(&Document{Input: Input{Piece: p}}), new(Parser).reset(&Document{Input: Input{Piece: p}})
		fast.endLastLine()
		slow.endLastLine()
		if chars.unprintable >= 0 || chars.unusual || fast.doc.checkFrame(chars) != nil || !fast.scanYAML() {
			declined++
			continue
		}
		taken++
		if fault := slow.parseWithYAMLv3(); fault != nil {
			t.Fatalf("only the scanner takes %.2000q: %v", p.Text, fault)
		}
		got, want := dump(fast), dump(slow)
		for i := range max(len(got), len(want)) {
			if i >= min(len(got), len(want)) || got[i] != want[i] {
				t.Fatalf("%.2000q:\nscanner %.200q\nyaml.v3 %.200q", p.Text, got[i:min(i+1, len(got))], want[i:min(i+1, len(want))])
			}
		}
	}
	return taken, declined
}

func TestScannerAgreesOnGeneratedDocuments(t *testing.T) {
	g := testkit.NewGenerator(2)
	taken := 0
	const documents = 4000
	for range documents {
		text := g.Document()
		n, _ := compareReaders(t, text)
		taken += n
		compareReaders(t, g.Damage(text))
	}
	if taken < documents*9/10 {
		t.Errorf("the scanner took only %d of %d", taken, documents)
	}
}

func TestScannerAgreesOnTheSuite(t *testing.T) {
	for _, c := range testkit.Suite(t) {
		compareReaders(t, c.YAML)
		compareReaders(t, strings.ReplaceAll(c.YAML, "\n", "\r\n"))
	}
}

func TestScannerTakesTheWholeCorpus(t *testing.T) {
	for _, path := range testkit.Corpus(t) {
		if taken, declined := compareReaders(t, string(testkit.Read(t, path))); taken == 0 || declined > 0 {
			t.Errorf("%s: took %d, declined %d", path, taken, declined)
		}
	}
}

func seedDocuments(f *testing.F) {
	g := testkit.NewGenerator(3)
	for range 40 {
		f.Add(g.Document())
	}
	f.Add("a: &x {b: 1}\nc: {<<: *x, d: !!str 2}\n")
	f.Add("kind: List\nitems:\n# one\n- a: |\n    x\n- b: [1,\n  2]\n")
	f.Add("---\n1\n2\n")
	f.Add(`{"a": [1.5e3, "\ud83d\ude00\/", null]}`)
}

func FuzzScanner(f *testing.F) {
	seedDocuments(f)
	f.Fuzz(func(t *testing.T, text string) { compareReaders(t, text) })
}

func corpusInputs(b *testing.B) (inputs []Input) {
	size := 0
	for _, path := range testkit.Corpus(b) {
		for _, p := range pieces(string(testkit.Read(b, path))) {
			inputs, size = append(inputs, Input{Piece: p}), size+len(p.Text)
		}
	}
	b.SetBytes(int64(size))
	return slices.DeleteFunc(inputs, func(in Input) bool { return in.Start == in.End })
}

func BenchmarkScanner(b *testing.B) {
	inputs := corpusInputs(b)
	var p Parser
	for b.Loop() {
		for _, in := range inputs {
			p.reset(&Document{Input: in}).scanYAML()
		}
	}
}

func BenchmarkParse(b *testing.B) {
	inputs := corpusInputs(b)
	var p Parser
	for b.Loop() {
		for _, in := range inputs {
			if _, fault := p.Parse(in); fault != nil {
				b.Fatal(fault)
			}
		}
	}
}

func BenchmarkEncoder(b *testing.B) {
	var roots []Node
	for _, in := range corpusInputs(b) {
		doc, _ := new(Parser).Parse(in)
		roots = append(roots, doc.Root)
	}
	var out []byte
	for b.Loop() {
		for _, root := range roots {
			out = root.AppendJSON(out[:0])
		}
	}
}
