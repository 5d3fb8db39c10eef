package main

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"yamlsplit/internal/testkit"
)

// listWriter generates Lists, and notes the file that each item should become.
type listWriter struct {
	*testkit.Generator
	files map[string]string
}

func indented(text, indent string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		if strings.TrimRight(line, "\r\n") != "" {
			out.WriteString(indent)
		}
		out.WriteString(line)
	}
	return out.String()
}

// item returns some text under a dash of any style, and the comments that this adds to it.
func (w *listWriter) item(text string) (item, comments string) {
	above, beside := w.Pick("", "", "# above\n"), w.Pick("# beside the dash\n", "")
	switch margin := w.Pick("  ", "  ", "    "); w.IntN(3) {
	case 0:
		dash := strings.TrimSuffix("- "+beside, " ") + w.Pick("\n", "\n\n")
		return above + dash + indented(text, margin), above + beside
	default:
		return above + "-" + indented(text, margin)[1:], above
	}
}

func (w *listWriter) list(depth int, filler string) string {
	var items strings.Builder
	for range 1 + w.IntN(4) {
		if depth > 0 && w.IntN(3) == 0 {
			item, _ := w.item(w.list(depth-1, ""))
			items.WriteString(item)
			continue
		}
		name := fmt.Sprint("n", len(w.files))
		text := w.Pick("apiVersion", `"apiVersion"`) + ": example.org/v1 # version\n" +
			"kind: A\nmetadata: {name: " + name + "}\n" +
			strings.ReplaceAll(w.Document(), "\r", "") + filler +
			w.Pick("last: 1 # last\n", "last:\n- 1\n", "last: |+\n  x\n\n", "last:\n  - a: 1\n    # inside\n")
		filler = ""
		item, comments := w.item(text)
		items.WriteString(item)
		w.files["a-"+name+".yaml"] = comments + text
	}
	all := "items:\n" + indented(items.String(), w.Pick("", "", "  "))
	return w.Pick("apiVersion: v1\nkind: List\n"+all, "apiVersion: v1\n"+all+"kind: List\n")
}

func TestEachFileEqualsItsItem(t *testing.T) {
	w := listWriter{Generator: testkit.NewGenerator(19)}
	overThreshold := "filler: " + strings.Repeat("x", 1<<20) + "\n"
	refused := 0
	const rounds = 120
	for round := range rounds {
		w.Level = testkit.Level(round % 2)
		w.files = map[string]string{}
		filler := ""
		if round%6 < 2 {
			filler = overThreshold
		}
		input, dir := w.list(2, filler), t.TempDir()
		if invoke(input, "split", "-o", dir).code != exitDone { // some generated documents are not valid
			refused++
			continue
		}
		files := readFiles(t, dir)
		delete(files, ".yamlsplit")
		if !maps.Equal(files, w.files) {
			for name, want := range w.files {
				if files[name] != want {
					t.Errorf("round %d: %s is\n%.2000s\nwant\n%.2000s", round, name, files[name], want)
				}
			}
			t.Fatalf("round %d: there are %d files, want %d", round, len(files), len(w.files))
		}
	}
	if refused > rounds/10 {
		t.Errorf("%d Lists were refused", refused)
	}
}
