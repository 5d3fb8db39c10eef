package syntax

import (
	"flag"
	"fmt"
	"regexp"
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
		line := fmt.Sprintf("kind %d style %d tag %d %q alias %d at %d: ",
			n.Kind, n.Style, n.Tag, t.TagName(n), n.Flags&Aliased, n.Pos)
		if n.IsCollection() {
			lines = append(lines, line+fmt.Sprint(n.From, n.Size))
		} else {
			lines = append(lines, line+fmt.Sprintf("%q", t.Bytes(n)))
		}
	}
	return lines
}

// ready returns a tree that is about to be given to a YAML reader.
func ready(p split.Piece) *Tree {
	t := new(Tree)
	t.reset(originOf(p), Run{From: p.Start, To: p.End})
	t.endLastLine()
	return t
}

// colonAfterProperties is the valid form that yaml.v3 misreads, as in "[&a :x]".
var colonAfterProperties = regexp.MustCompile(`[&!]\S*\s+(#.*\s+)*:\S`)

// compareReaders fails the test unless the scanner declines each document, agrees
// with yaml.v3, or notes a form that yaml.v3 refuses.
func compareReaders(t *testing.T, text string) (taken, declined int) {
	t.Helper()
	for _, p := range testkit.Pieces(text) {
		chars := surveyText(p.Text, 0)
		if p.Start == p.End || chars.invalid >= 0 {
			continue
		}
		fast, slow := ready(p), ready(p)
		if chars.unprintable >= 0 || chars.unusual >= 0 || chars.loneCR || fast.checkFrame(chars) != nil ||
			fast.scanYAML() != nil {
			declined++
			continue
		}
		taken++
		if prob := slow.readWithYAMLv3(&stop{}); prob != nil {
			if len(fast.Forms) == 0 {
				t.Fatalf("only the scanner takes %.2000q: %v", p.Text, prob)
			}
			continue
		}
		if colonAfterProperties.Match(p.Text) && len(fast.Forms) > 0 {
			continue
		}
		got, want := dump(fast), dump(slow)
		for i := range max(len(got), len(want)) {
			if i >= min(len(got), len(want)) || got[i] != want[i] {
				t.Fatalf("%.2000q:\nscanner %.200q\nyaml.v3 %.200q",
					p.Text, got[i:min(i+1, len(got))], want[i:min(i+1, len(want))])
			}
		}
	}
	return taken, declined
}

var documents = flag.Int("documents", 3000, "how many documents to generate at each level")

func TestScannerAgreesOnGeneratedDocuments(t *testing.T) {
	for _, level := range []testkit.Level{testkit.Common, testkit.Rich, testkit.Rare} {
		g := testkit.NewGenerator(2)
		g.Level = level
		taken := 0
		for range *documents {
			text := g.Document()
			n, _ := compareReaders(t, text)
			taken += n
			compareReaders(t, g.Damage(text))
		}
		t.Logf("level %d: %d taken", level, taken)
		if taken < *documents*9/10 {
			t.Errorf("at level %d the scanner took only %d of %d", level, taken, *documents)
		}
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
			if prob := t.Read(originOf(p)); prob != nil {
				b.Fatal(prob)
			}
		}
	}
}

func originOf(p split.Piece) *problem.Origin {
	return &problem.Origin{Input: problem.Input{Piece: p}}
}
