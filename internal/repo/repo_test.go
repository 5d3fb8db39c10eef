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

	"yamlsplit/internal/discover"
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
	finder := &discover.Finder{Recurse: true, Extensions: []string{".yaml"}, Warn: func(*problem.Problem) {}}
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
