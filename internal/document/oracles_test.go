package document_test

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	kubectl "sigs.k8s.io/yaml"

	"yamlsplit/internal/document"
	"yamlsplit/internal/testkit"
	"yamlsplit/internal/testkit/trees"
)

func TestSuite(t *testing.T) {
	// yaml.v3 takes these invalid cases, as kubectl does, and real manifests rely on some.
	accepted := strings.Fields("9C9N 9JBA CVW2 DK95/01 G5U8 HRE5 QB6E S98Z SU5Z U99R X4QW Y79Y/003 YJV2")
	// yaml.v3 takes the comma in "!!str," for part of the tag, and the scanner may not disagree.
	refused := []string{"WZ62"}
	for _, c := range testkit.Suite(t) {
		got, err := trees.ToJSON(c.YAML, document.Options{Typing: document.Core, DropTags: true})
		got = "[" + strings.ReplaceAll(got, "\n", ",") + "]"
		isRead := c.Valid && !slices.Contains(refused, c.ID) || slices.Contains(accepted, c.ID)
		switch {
		case c.Valid && c.JSON == nil:
		case isRead != (err == nil):
			t.Errorf("%s: want it read: %v; the error is %v", c.ID, isRead, err)
		case c.Valid && isRead && !testkit.SameJSON(got, string(c.JSON)):
			t.Errorf("%s is misread as %s", c.ID, got)
		}
	}
}

// compareWithKubectl requires the value that kubectl's reader gives, or a problem where it has none.
func compareWithKubectl(t *testing.T, text string) {
	t.Helper()
	want, wantErr := kubectl.YAMLToJSON([]byte(text))
	got, err := trees.ToJSON(text, document.Options{Typing: document.Kubernetes, DropTags: true})
	if err == nil && hasForm(text) {
		err = errors.New("kubectl misreads it")
	}
	if (err != nil) != (wantErr != nil) || err == nil && !testkit.SameJSON(got, string(want)) {
		t.Errorf("%q: got %s (%v), kubectl %s (%v)", text, got, err, want, wantErr)
	}
}

func hasForm(text string) bool {
	doc := document.ParseText([]byte(text), document.Options{Typing: document.Kubernetes, Lint: true})
	isForm := func(r document.DeferredProblem) bool { return r.Kind == document.Misread }
	return doc != nil && slices.ContainsFunc(doc.Deferred, isForm)
}

func TestGeneratedDocumentsAgreeWithKubectl(t *testing.T) {
	g := testkit.NewGenerator(6)
	for i := range 2000 {
		g.Level = testkit.Level(i % 2)
		compareWithKubectl(t, g.Document())
	}
}

func TestScalarTablesAgreeWithKubectl(t *testing.T) {
	page := testkit.Read(t, testkit.Shared(t, "reference/scalars.md"))
	_, tables, _ := strings.Cut(string(page), "## Tables")
	atRandom := []string{"1: a\n\"1\": b", "true: a\n\"true\": b"} // in kubectl
	character, isDocument := regexp.MustCompile(`<U\+(\w+)>`), regexp.MustCompile(`^(\? |v:|[^{\["'|!]*: )`)
	rows := 0
	for line := range strings.Lines(tables) {
		cell, _, _ := strings.Cut(line, " | ")
		for i, input := range strings.Split(cell, "`") {
			if i%2 == 0 || !strings.HasPrefix(line, "| `") {
				continue
			}
			input = strings.NewReplacer("⏎", "\n", `\|`, "|", "<TAB>", "\t").Replace(input)
			input = character.ReplaceAllStringFunc(input, func(s string) string {
				code, _ := strconv.ParseInt(strings.Trim(s, "<U+>"), 16, 32)
				return string(rune(code))
			})
			rows++
			if !isDocument.MatchString(input) {
				input = "v: " + input
			}
			if !slices.Contains(atRandom, input) {
				compareWithKubectl(t, input+"\n")
			}
		}
	}
	if rows < 200 {
		t.Errorf("only %d inputs were found", rows)
	}
}

// TestAFormIsReportedIfKubectlStumbles also requires that nothing else is.
func TestAFormIsReportedIfKubectlStumbles(t *testing.T) {
	g := testkit.NewGenerator(7)
	g.Level = testkit.Rare
	reported := 0
	for range 3000 {
		text := g.Document()
		got, err := trees.ToJSON(text, document.Options{Typing: document.Kubernetes, DropTags: true})
		if err != nil {
			continue
		}
		isReported := hasForm(text)
		want, err := kubectl.YAMLToJSON([]byte(text))
		agrees := err == nil && testkit.SameJSON(string(want), got)
		mayHideIt := strings.Contains(text, "&a:") || strings.Contains(text, "?") // kubectl drops text silently
		if !agrees && !isReported || agrees && isReported && !mayHideIt {
			t.Fatalf("%q is reported: %v, and kubectl gives %s (%v)", text, isReported, want, err)
		}
		if isReported {
			reported++
		}
	}
	if reported < 500 {
		t.Errorf("only %d documents had a form", reported)
	}
}
