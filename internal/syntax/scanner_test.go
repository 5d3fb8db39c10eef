package syntax

import (
	"fmt"
	"strings"
	"testing"

	"yamlsplit/internal/problem"
	"yamlsplit/internal/split"
	"yamlsplit/internal/testkit"
)

// dump lists a reader's nodes with all that later steps look at.
func dump(t *Tree) (lines []string) {
	for i := range t.Nodes {
		n := &t.Nodes[i]
		line := fmt.Sprintf("kind %d style %d tag %d at %d: ", n.Kind, n.Style, n.Tag, n.Pos)
		if n.IsCollection() {
			lines = append(lines, line+fmt.Sprint(n.From, n.Size))
		} else {
			lines = append(lines, line+fmt.Sprintf("%q", t.Bytes(n)))
		}
	}
	return lines
}

// compareReaders fails the test unless the scanner declines each document or agrees with yaml.v3.
func compareReaders(t *testing.T, text string) (taken, declined int) {
	t.Helper()
	for _, p := range testkit.Pieces(text) {
		chars := surveyText(p.Text)
		if p.Start == p.End || chars.invalid >= 0 {
			continue
		}
		var fast, slow Tree
		fast.reset(originOf(p))
		slow.reset(originOf(p))
		fast.endLastLine()
		slow.endLastLine()
		if chars.unprintable >= 0 || chars.unusual || fast.checkFrame(chars) != nil || !fast.scanYAML() {
			declined++
			continue
		}
		taken++
		if fault := slow.parseWithYAMLv3(); fault != nil {
			t.Fatalf("only the scanner takes %.2000q: %v", p.Text, fault)
		}
		got, want := dump(&fast), dump(&slow)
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

func FuzzScanner(f *testing.F) {
	testkit.SeedDocuments(f)
	f.Fuzz(func(t *testing.T, text string) { compareReaders(t, text) })
}

func BenchmarkRead(b *testing.B) {
	pieces := testkit.CorpusPieces(b)
	var t Tree
	for b.Loop() {
		for _, p := range pieces {
			if fault := t.Read(originOf(p)); fault != nil {
				b.Fatal(fault)
			}
		}
	}
}

func originOf(p split.Piece) *problem.Origin {
	return &problem.Origin{Input: problem.Input{Piece: p}}
}
