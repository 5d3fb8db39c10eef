package document_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"yamlsplit/internal/document"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/testkit/trees"
)

// TestALargeDocumentIsExplained uses more entries than yaml.v3 is ever given.
func TestALargeDocumentIsExplained(t *testing.T) {
	const n = 700_000
	items, pairs := strings.Repeat("- 1\n", n), strings.Repeat(`"a":1,`, n)
	for _, c := range []struct {
		input string
		line  int
		words string
	}{
		{items + "- a: b: c\n", n + 1, "must be quoted"},
		{"- a: b: c\n" + items, 1, "must be quoted"},
		{"a:\n" + items + "b\nc: 1\n", n + 2, "neither"},
		{"- &a 1\n" + items + "- [*a, *b]\n", n + 2, "no anchor"},
		{"- [a?b]\n" + items + "- 'open\n" + items, n + 2, "never closed"},
		{items + "- [1, 2\n- 3\n", n + 1, "never closed"},
		{"{" + pairs + "\n  \"b\" 2}", 2, "missing before this"},
		{items + "- ! a\n- [" + pairs + "]\n", n + 1, "rare form"},
		{items + "- 'a\u2028b'\n", n + 1, "line break"},
	} {
		_, err := trees.ToJSON(c.input, document.Options{})
		p, _ := errors.AsType[*problem.Problem](err)
		if p == nil || p.Line != c.line || !strings.Contains(p.Message, c.words) {
			t.Errorf("%.20q...%q: got %v, want %s on line %d", c.input, c.input[len(c.input)-20:], err, c.words, c.line)
		}
	}
}

func TestALargeDocumentMayHaveAnchors(t *testing.T) {
	got, err := trees.ToJSON("- &a {b: 1}\n"+strings.Repeat("- 1\n", 700_000)+"- <<: *a\n", document.Options{})
	if !strings.HasSuffix(got, `1,{"b":1}]`) {
		t.Errorf("got %d bytes and %v", len(got), err)
	}
}

func TestNestedMergesCopyEachKeyOnce(t *testing.T) {
	keys := ""
	for i := range 2000 {
		keys += fmt.Sprintf("k%d: 1, ", i)
	}
	text := strings.Repeat("{<<: ", 900) + "{" + keys + "}" + strings.Repeat("}", 900)
	allocations := testing.AllocsPerRun(1, func() {
		if n := trees.Parse(t, text).Root.Len(); n != 2000 {
			t.Errorf("got %d keys", n)
		}
	})
	if allocations > 10_000 {
		t.Errorf("%v allocations, as if each level gathered the keys anew", allocations)
	}
}

func TestTooManyTagsAreRefused(t *testing.T) {
	_, err := trees.ToJSON(strings.Repeat("- !t a\n", 1_000_001), document.Options{})
	if err == nil || !strings.Contains(err.Error(), "limit of 1000000 anchors or tags") {
		t.Errorf("got %v", err)
	}
}
