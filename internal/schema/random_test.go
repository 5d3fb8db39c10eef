package schema

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"yamlsplit/internal/document"
	"yamlsplit/internal/testkit"
	"yamlsplit/internal/testkit/trees"
)

var oddValues = []string{
	`null`, `""`, `"a"`, `"A b"`, `"*"`, `"None"`, `"10.0.0.0/8"`, `"50%"`, `"1e999"`, `0`, `1`, `-1`, `0.5`, `1e300`,
	`true`, `false`, `[]`, `[null]`, `["a","a"]`, `{}`, `{"a":null}`,
}

// randomValue returns JSON that mostly follows a type.
func randomValue(g *testkit.Generator, t *Type, depth int) string {
	var parts []string
	switch {
	case g.IntN(10) == 0, depth > 9:
	case len(t.Choices) > 0:
		text, _ := json.Marshal(g.Pick(t.Choices...))
		return string(text)
	case t.Shape == List:
		for range g.IntN(3) {
			parts = append(parts, randomValue(g, t.Elem, depth+1))
		}
		return "[" + strings.Join(parts, ",") + "]"
	case t.Shape == Map:
		key := g.Pick("a", "", "cpu", "storage", "hugepages-0", "hugepages-2Mi", "a.org/b", appArmorPrefix+"a")
		return `{"` + key + `":` + randomValue(g, t.Elem, depth+1) + "}"
	case t.Shape == Struct:
		for _, name := range slices.Sorted(maps.Keys(t.Fields)) {
			if g.IntN(len(t.Fields)) < 4 || slices.Contains(t.Required, name) {
				parts = append(parts, `"`+name+`":`+randomValue(g, t.Fields[name].Type, depth+1))
			}
		}
		return "{" + strings.Join(parts, ",") + "}"
	case t.Shape == String && g.IntN(4) > 0:
		return `"a"`
	case t.Shape == Bool:
		return g.Pick("true", "false")
	case t.Shape != String && g.IntN(4) > 0:
		return g.Pick("0", "1", "2")
	}
	return g.Pick(oddValues...)
}

// The checks read values that may be absent, null or of any shape.
func TestEveryFaultHasAPlaceAndWords(t *testing.T) {
	g := testkit.NewGenerator(13)
	var w Walker
	count := 0
	for _, name := range slices.Sorted(maps.Keys(definitions())) {
		apiVersion, kind, isKind := strings.Cut(name, "v1/")
		if !isKind {
			apiVersion, kind, isKind = strings.Cut(name, "v2/")
		}
		if !isKind {
			continue
		}
		typ := Of(name[:len(apiVersion)+len("v1")], kind)
		for range 100 {
			text := randomValue(g, typ, 0)
			root := trees.Parse(t, text).Root
			if root.Kind() != document.Mapping {
				continue
			}
			for _, f := range w.Walk(root, typ) {
				count++
				if f.Node.Kind() == document.Missing || f.At.Kind() == document.Missing || f.Hint == "" ||
					strings.Contains(f.Message, "  ") || strings.HasPrefix(f.Message, " ") {
					t.Fatalf("%s %s: %q, %q", name, text, f.Message, f.Hint)
				}
			}
		}
	}
	if count < 10_000 {
		t.Errorf("only %d faults were seen", count)
	}
}
