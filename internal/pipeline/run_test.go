package pipeline

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"yamlsplit/internal/emit"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/testkit"
)

func optionsFor(input string) *Options {
	return &Options{
		Sources: []Source{FromReader("f", strings.NewReader(input))}, MaxDocumentSize: 1 << 26, Workers: 3,
		Warn: func(*problem.Problem) {}, Progress: func(int) {},
	}
}

// recorder returns a stage that notes each object's number, key, place and text.
func recorder(seen *[]string, text func(dst []byte, o *kube.Object) []byte) *Stage[struct{}] {
	return &Stage[struct{}]{
		Work: func(dst []byte, o *kube.Object) ([]byte, struct{}, error) { return text(dst, o), struct{}{}, nil },
		Emit: func(item *Item[struct{}]) error {
			*seen = append(*seen, fmt.Sprintf("%d %s %s %s", item.Number, item.Key, item.Place, item.Text))
			return nil
		},
	}
}

func asJSON(dst []byte, o *kube.Object) []byte    { return emit.JSON(dst, o.Root) }
func asYAML(dst []byte, o *kube.Object) []byte    { return o.AppendYAML(dst) }
func asNothing(dst []byte, _ *kube.Object) []byte { return dst }

func object(apiVersion, kind, name string) string {
	return fmt.Sprintf("---\napiVersion: %s\nkind: %s\nmetadata: {name: %s}\n", apiVersion, kind, name)
}

func TestTheOutcomeDoesNotDependOnTheWorkers(t *testing.T) {
	var input strings.Builder
	for i := range 5000 {
		input.WriteString(object("v1", "ConfigMap", fmt.Sprint("c", i)))
	}
	input.WriteString("---\na: b: c\n" + object("v1", "Pod", "after"))
	var want []string
	for _, workers := range []int{1, 2, 6} {
		var got []string
		options := optionsFor(input.String())
		options.Workers = workers
		err := Run(options, recorder(&got, asJSON))
		if p, ok := errors.AsType[*problem.Problem](err); !ok || p.Line != 20002 || len(got) != 5000 {
			t.Fatalf("%d workers: %d objects, and then %v", workers, len(got), err)
		}
		if want != nil && !slices.Equal(got, want) {
			t.Errorf("%d workers give other results than one", workers)
		}
		want = got
	}
}

func TestACustomResourceWaitsForItsCRD(t *testing.T) {
	input := object("example.org/v1", "Wide", "a") + object("v1", "Pod", "b") +
		object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "wides.example.org") +
		"spec: {group: example.org, scope: Cluster, names: {kind: Wide}}\n"
	for _, waits := range []bool{false, true} {
		var got []string
		stage := recorder(&got, func(dst []byte, o *kube.Object) []byte { return fmt.Append(dst, o.Definition != nil) })
		stage.WaitsForCRDs = waits
		want := fmt.Sprint("1 Wide.example.org/a f:2:1 ", waits)
		if err := Run(optionsFor(input), stage); err != nil || len(got) != 3 || got[0] != want {
			t.Errorf("got %q (%v), want first %q", got, err, want)
		}
	}
}

func aliasBomb(leaf string, levels int) string {
	text := "l0: &l0 " + leaf + "\n"
	for i := range levels {
		text += fmt.Sprintf("l%d: &l%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*l%d, ", i), 10))
	}
	return text
}

func TestHeldAliasesAreBounded(t *testing.T) {
	bomb := object("example.org/v1", "Wide", "a") + aliasBomb("[x]", 5)
	var got []string
	options := optionsFor(strings.Repeat(bomb, 60))
	options.Namespace = "a"
	if err := Run(options, recorder(&got, asNothing)); err == nil || !strings.Contains(err.Error(), "alias expansion") {
		t.Errorf("got %d objects and %v", len(got), err)
	}
	if err := Run(optionsFor(strings.Repeat(bomb, 60)), recorder(&got, asNothing)); err != nil || len(got) != 60 {
		t.Errorf("with nothing held: got %d objects and %v", len(got), err)
	}
}

func TestOnlyABareListIsExpanded(t *testing.T) {
	const item = "items: [{apiVersion: v1, kind: Pod, metadata: {name: p}}]\n"
	for input, want := range map[string]string{
		"apiVersion: v1\nkind: List\nmetadata: {resourceVersion: '1', labels: {}}\n" + item: "Pod/p",
		"kind: List\n" + item: "Pod/p",
		"apiVersion: v1\nkind: PodList\nitems: [{metadata: {name: p}}]\n":            "Pod/p",
		"apiVersion: example.org/v1\nkind: WideList\nitems: [{metadata: {name: w}}]": "Wide.example.org/w",
		"apiVersion: v1\nkind: List\nnote: mine\n" + item:                            "document-1",
		"apiVersion: v1\nkind: List\nmetadata: {name: mine}\n" + item:                "List/mine",
		"apiVersion: example.org/v1\nkind: AccessList\nitems: [{kind: User}]\n":      "document-1",
		"apiVersion: example.org/v1\nkind: AllowList\nspec: {a: 1}\nitems: []\n":     "document-1",
		"kind: TodoList\nitems: []\n":                                                "document-1",
		"kind: List\nitems: [milk, eggs]\n":                                          "document-1",
	} {
		var got []string
		err := Run(optionsFor(input), recorder(&got, asNothing))
		if err != nil || len(got) != 1 || !strings.HasPrefix(got[0], "1 "+want+" ") {
			t.Errorf("%q: got %q (%v), want %s", input, got, err, want)
		}
	}
}

func TestAServerGetsTheItemsOfANamedList(t *testing.T) {
	var got []string
	stage := recorder(&got, asNothing)
	stage.ForServer = true
	input := object("v1", "List", "mine") + "items: [{apiVersion: v1, kind: Pod, metadata: {name: p}}]\n"
	if err := Run(optionsFor(input), stage); err != nil || len(got) != 1 || !strings.Contains(got[0], "Pod/p") {
		t.Errorf("got %q (%v)", got, err)
	}
}

func generatedList(g *testkit.Generator) string {
	indent := g.Pick("", "", "  ")
	text := g.Pick("", "# head\n", "---\n", "\uFEFF") + "apiVersion: v1\nitems:" + g.Pick("\n", " # all\n")
	for i := range 1 + g.IntN(8) {
		item := fmt.Sprintf("apiVersion: v1\nkind: Pod\nmetadata: {name: p%d}\n", i) + g.Document()
		text += g.Pick("", "", indent+"# about the next\n", "\n") + indent + "- "
		text += strings.ReplaceAll(strings.TrimSuffix(item, "\n"), "\n", "\n  "+indent) + "\n"
		if g.IntN(20) == 0 {
			text += indent + g.Pick("  a: &shared 1\n", "  a: *shared\n", "  a: 'x\n- y'\n", "  a: [x,\n-y]\n", "-\n")
		}
	}
	return text + g.Pick("", "# tail\n") + "kind: List\n" + g.Pick("", "metadata: {}\n", "more:\n- 1\n", "...\n")
}

// compareRuns requires a List that is cut into small runs to give what it gives whole.
func compareRuns(t *testing.T, input string, text func([]byte, *kube.Object) []byte) (wasCut bool) {
	t.Helper()
	var whole, inRuns []string
	wholeErr := Run(optionsFor(input), recorder(&whole, text))
	w := newWorker(optionsFor(input), recorder(&inRuns, text))
	w.largeList = 64
	err := w.run()
	if (err != nil) != (wholeErr != nil) || err == nil && !slices.Equal(inRuns, whole) {
		t.Fatalf("%q\nin runs: %q (%v)\nwhole:   %q (%v)", input, inRuns, err, whole, wholeErr)
	}
	pieces := testkit.Pieces(input)
	return len(pieces) > 0 && w.cutList(problem.Input{Piece: pieces[0]}) != nil
}

func TestRunsOfAListGiveWhatTheWholeDoes(t *testing.T) {
	g := testkit.NewGenerator(15)
	cut := 0
	const rounds = 600
	for i := range rounds {
		g.Level = testkit.Level(i % 3)
		input := generatedList(g)
		if compareRuns(t, input, asJSON) {
			cut++
		}
		compareRuns(t, g.Damage(input), asJSON)
		compareRuns(t, input, asYAML)
	}
	if cut < rounds/2 {
		t.Errorf("only %d Lists were cut", cut)
	}
}

func TestTextThatOnlyLooksLikeAListIsNotCut(t *testing.T) {
	items := strings.Repeat("- {apiVersion: v1, kind: Pod, metadata: {generateName: p-}, a: aaaaaaaaaaaaaaaaaa}\n", 3)
	for _, input := range []string{
		"apiVersion: v1\nkind: List\nitems: []\nmetadata:\n  selfLink: '\nitems:\n" + items + "x'\n",
		"apiVersion: v1\nkind: List\nmetadata:\n  selfLink: \"\nitems:\n" + items + "x\"\nitems:\n",
		"apiVersion: v1\nitems:\n" + items + "- a: \"b\nkind: List\n#\"\n",
		"apiVersion: v1\nitems:\n" + items + "- a: 'b\nkind: List\n#'\n",
		"apiVersion: v1\nitems:\n" + items + "- {a: b,\nkind: List\n  ,c}\n",
		"apiVersion: v1\nmetadata: {selfLink: &k List}\nitems:\n" + items + "- a: &k Basket\nkind: *k\n",
		"apiVersion: v1\nitems:\n" + items + "- a: &k List\nkind: *k\n",
		"apiVersion: &v v1\nkind: List\nitems:\n" + items + "- {apiVersion: *v, kind: Pod}\n",
	} {
		compareRuns(t, input, asJSON)
		compareRuns(t, input, asYAML)
	}
	if !compareRuns(t, "apiVersion: v1\nitems:\n"+items+"kind: List\nmetadata:\n  resourceVersion: \"\"\n", asJSON) {
		t.Error("kubectl's own List was not cut")
	}
}

func TestRunsOfAJSONListGiveWhatTheWholeDoes(t *testing.T) {
	g := testkit.NewGenerator(16)
	item := `{"apiVersion":"v1","kind":"Pod","items":[1,2],"note":"],\"` + strings.Repeat("x", 600) + `"}`
	for range 200 {
		input := `{"apiVersion":"v1","items":[` + strings.Repeat(item+",", g.IntN(8)) + item + `],"kind":"List"}`
		if g.IntN(2) == 0 {
			indented, _ := json.MarshalIndent(json.RawMessage(input), "", "\t")
			input = string(indented)
		}
		if !compareRuns(t, input, asJSON) {
			t.Fatalf("%q was not cut", input)
		}
		compareRuns(t, g.Damage(input), asJSON)
	}
}

func TestAnErrorCostsOnlyItsRun(t *testing.T) {
	item := "- {apiVersion: v1, kind: Pod, metadata: {generateName: p-}, note: " + strings.Repeat("x", 64) + "}\n"
	var got []string
	var problems []*problem.Problem
	stage := recorder(&got, asNothing)
	stage.Lint = true
	stage.Report = func(p *problem.Problem) { problems = append(problems, p) }
	broken := "- a: b: " + strings.Repeat("c", 64) + "\n"
	w := newWorker(optionsFor("apiVersion: v1\nkind: List\nitems:\n"+item+broken+item), stage)
	w.largeList = 64
	if err := w.run(); err != nil || len(got) != 2 || len(problems) != 1 || problems[0].Line != 5 {
		t.Errorf("got %q, the problems %v and %v", got, problems, err)
	}
}

func TestAListOfManySmallItemsComesOutWhole(t *testing.T) {
	var got []string
	input := "apiVersion: v1\nkind: List\nitems: [" + strings.Repeat("1,", 3*fullResults) + "]\n---\nlast\n"
	err := Run(optionsFor(input), recorder(&got, asJSON))
	if err != nil || len(got) != 3*fullResults+1 || !strings.HasSuffix(got[len(got)-1], `"last"`) {
		t.Errorf("got %d objects and %v", len(got), err)
	}
}

func TestCutUTF16IsRefusedAtItsLine(t *testing.T) {
	for _, end := range []string{"x", "\x3D\xD8", "\x3D\xD8x\x00"} {
		var got []string
		err := Run(optionsFor("\xFF\xFE1\x00\n\x00-\x00-\x00-\x00\n\x00a\x00"+end), recorder(&got, asJSON))
		if err == nil || !strings.HasPrefix(err.Error(), "f:3:2: this UTF-16") {
			t.Errorf("%q: got %q and %v", end, got, err)
		}
	}
}

func TestWorkTogetherGivesWhatWorkGives(t *testing.T) {
	var input strings.Builder
	for i := range 9000 {
		input.WriteString(object("v1", []string{"ConfigMap", "Secret", "Pod"}[i%3], fmt.Sprint("c", i)))
		fmt.Fprintf(&input, "a: &a {quoted: \"%d\\t\", long: %s}\nb: {<<: *a}\n", i, strings.Repeat("x", i%200))
		switch i % 1000 {
		case 1:
			input.WriteString("---\na: b: c\n" + object("example.org/v1", "Wide", fmt.Sprint("w", i)))
		case 2:
			input.WriteString("---\nkind: List\nitems:\n" + strings.Repeat("- {kind: Pod, metadata: {name: p}}\n", 5*i))
		}
	}
	path := filepath.Join(t.TempDir(), "f")
	if err := os.WriteFile(path, []byte(input.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	info, _ := os.Stat(path)
	read := func(o *kube.Object) string { return string(asJSON(nil, o)) }
	var grouped atomic.Int64
	readAll := func(objects []kube.Object) (texts []string) {
		grouped.Add(int64(len(objects) - 1))
		for i := range objects {
			texts = append(texts, read(&objects[i]))
		}
		return texts
	}
	run := func(together func([]kube.Object) []string) (seen []string) {
		options := optionsFor("")
		options.Sources = []Source{{Name: path, Info: info}}
		options.Prepare = func(o *kube.Object) bool { return o.Kind != "Secret" }
		err := Run(options, &Stage[string]{
			Work:         func(dst []byte, o *kube.Object) ([]byte, string, error) { return dst, read(o), nil },
			WorkTogether: together, WaitsForCRDs: true, CustomResourcesLast: true,
			Report: func(p *problem.Problem) { seen = append(seen, p.Error()) },
			Emit: func(item *Item[string]) error {
				seen = append(seen, item.Key+item.Value)
				return nil
			},
		})
		if err != nil {
			t.Fatal(err)
		}
		return seen
	}
	if want, got := run(nil), run(readAll); !slices.Equal(got, want) || grouped.Load() < 5000 {
		t.Errorf("got %d results, %d of them in groups, that differ from these %d", len(got), grouped.Load(), len(want))
	}
}

func TestRefusedDocumentsEndAGroup(t *testing.T) {
	const leaf = "[1, 1, 1, 1, 1, 1, 1, 1, 1, 1]"
	for _, refused := range []string{aliasBomb(leaf, 8), aliasBomb(leaf, 4) + "notJSON: .inf\n"} {
		input := strings.Repeat(object("v1", "Pod", "good")+object("v1", "Pod", "bad")+refused, 3)
		var groups, problems atomic.Int64
		err := Run(optionsFor(input), &Stage[int]{
			WorkTogether: func(objects []kube.Object) []int {
				groups.Add(1)
				return make([]int, len(objects))
			},
			Lint: true, Report: func(*problem.Problem) { problems.Add(1) }, Emit: func(*Item[int]) error { return nil },
		})
		if err != nil || groups.Load() != 3 || problems.Load() != 3 {
			t.Errorf("large trees were kept: %d groups, %d problems, %v", groups.Load(), problems.Load(), err)
		}
	}
}
