package repo

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"yamlsplit/internal/pipeline"
	"yamlsplit/internal/problem"
)

func write(t *testing.T, name, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

func walk(t *testing.T) (*Tree, []string) {
	t.Helper()
	finder := &pipeline.Finder{Recurse: true, Extensions: []string{".yaml"}, Warn: func(*problem.Problem) {}}
	tree := New(finder, nil)
	finder.Skip = tree.Skip
	sources, err := finder.Find([]string{"."})
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, source := range sources {
		names = append(names, filepath.ToSlash(source.Name))
	}
	slices.Sort(names)
	return tree, names
}

func TestAWalkIgnoresWhatGitDoes(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip(err)
	}
	t.Chdir(t.TempDir())
	if err := exec.Command("git", "init", "-q").Run(); err != nil {
		t.Fatal(err)
	}
	folders := []string{".", "a", "a/b", "a/b/a", "b", "b/a"}
	for _, folder := range folders {
		write(t, folder+"/x.yaml", "")
		write(t, folder+"/y z.yaml", "")
	}
	patterns := []string{
		"a", "b/", "/a", "a/b", "a/*", "a/**", "**/a", "a/**/x.yaml", "*.yaml",
		"/*.yaml", "x.*", "[xy]*", "y z.yaml ", "*", "*/", "# a",
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 60 {
		var shown string
		for _, folder := range folders {
			var text string
			for range random.IntN(3) {
				text += []string{"", "!"}[random.IntN(2)] + patterns[random.IntN(len(patterns))] + "\n"
			}
			write(t, folder+"/.gitignore", text)
			shown += fmt.Sprintf("%s: %q\n", folder, text)
		}
		out, err := exec.Command("git", "ls-files", "-o", "--exclude-per-directory=.gitignore", "*.yaml").Output()
		if err != nil {
			t.Fatal(err)
		}
		want := strings.FieldsFunc(string(out), func(r rune) bool { return r == '\n' })
		slices.Sort(want)
		if _, got := walk(t); !slices.Equal(got, want) {
			t.Fatalf("%sgot %q\nwant %q", shown, got, want)
		}
	}
}

func TestBuildsThatDoubleAtEachStepEnd(t *testing.T) {
	const steps = 40
	defer func(usual int) { mostSteps = usual }(mostSteps)
	mostSteps = 10_000
	t.Chdir(t.TempDir())
	write(t, ".git/HEAD", "")
	write(t, "0/a.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}")
	write(t, "0/kustomization.yaml", "resources: [a.yaml]")
	for i := 1; i <= steps; i++ {
		write(t, fmt.Sprintf("%da/kustomization.yaml", i), fmt.Sprintf("{namePrefix: a, resources: [../%d]}", i-1))
		write(t, fmt.Sprintf("%db/kustomization.yaml", i), fmt.Sprintf("{namePrefix: b, resources: [../%d]}", i-1))
		write(t, fmt.Sprintf("%d/kustomization.yaml", i), fmt.Sprintf("resources: [../%[1]da, ../%[1]db]", i))
		write(t, fmt.Sprintf("c%d/kustomization.yaml", i), fmt.Sprintf("components: [../c%[1]d, ../c%[1]d]", i-1))
	}
	write(t, "c0/kustomization.yaml", "kind: Component")
	tree, files := walk(t)
	if repeats := tree.Repeats(files, nil); len(repeats) > 0 {
		t.Errorf("got %+v", repeats[0])
	}
}

func TestRewritingVariablesMovesNothing(t *testing.T) {
	for text, want := range map[string]string{
		"a: [${A}, {b: ${B:=c, d}}]\n": "a: [$(A), {b: $(B_=c__d)}]\n",
		"a: ${A:-${B}}\n  ${C}\r\nb":   "a: $(A_-$(B))\n      \r\nb",
		"a: @AB@\nb: {CD}.1\nc: {EF}":  "a: $AB@\nb: $CD_.1\nc: {EF}",
		"a: {b: $c}":                   "a: {b: $c}",
	} {
		if got := string(rewriteVariables([]byte(text))); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}
