package folder

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"
)

func expectRecord(t *testing.T, dir, want string) {
	t.Helper()
	if got, err := os.ReadFile(filepath.Join(dir, recordName)); string(got) != want {
		t.Errorf("the record is %q (%v), want %q", got, err, want)
	}
}

// Users have these records in their repositories. Never change an expectation.
func TestStoredRecords(t *testing.T) {
	usual := []string{"a b.yaml", "sub/c.yaml"}
	for text, want := range map[string][]string{
		"yamlsplit record 1\na b.yaml\nsub/c.yaml\n":                           usual,
		"\uFEFFyamlsplit record 1\r\nsub/c.yaml\r\n\r\na b.yaml\r\nsub/c.yaml": usual,
		"yamlsplit record 1\n# a\n{{b}}\n":                                     {"# a", "{{b}}"},
		"# yamlsplit record 2\n# a b.yaml\n# sub/c.yaml\n":                     usual,
		"\uFEFF# yamlsplit record 2\r\n# sub/c.yaml\r\n\r\na b.yaml":           usual,
		"# yamlsplit record 2\n# # a\n# 'b'\n# \"\\x7b\\x7bc}}\"\n":            {"# a", "'b'", "{{c}}"},
	} {
		if got, err := parseRecord(text); err != nil || !slices.Equal(got.names, want) {
			t.Errorf("%q: got %q, %v", text, got.names, err)
		}
	}
}

func TestVersion1IsMigrated(t *testing.T) {
	dir := t.TempDir()
	put(t, dir, recordName, "yamlsplit record 1\na\nb\n")
	put(t, dir, "a", "1")
	put(t, dir, "b", "2")
	update(t, dir, file("a", "1"), file("b", "2"))
	expectRecord(t, dir, "# yamlsplit record 2\n# a\n# b\n")

	put(t, dir, recordName, "yamlsplit record 1\na\nb\n")
	update(t, dir, file("a", "changed"))
	expectNames(t, dir, "a")
}

func TestTheRecordIsOnlyComments(t *testing.T) {
	dir := t.TempDir()
	files := []File{file(" a", ""), file("# b", ""), file("---", ""), file("{{{ c }}", ""), file("`é`", "")}
	update(t, dir, files...)
	text, err := os.ReadFile(filepath.Join(dir, recordName))
	must(t, err)
	var node yaml.Node
	if err := yaml.Unmarshal(text, &node); err != nil || !node.IsZero() || strings.Contains(string(text), "{{") {
		t.Errorf("%q has more than comments (%v)", text, err)
	}
	if changes := update(t, dir); len(changes.Removed) != len(files) {
		t.Errorf("only %q were read back", changes.Removed)
	}
}

func TestDamagedRecords(t *testing.T) {
	for text, want := range map[string]string{
		"":                                       "line 1",
		"a.yaml\n":                               "line 1",
		"# yamlsplit record 3\n":                 "upgrade",
		"yamlsplit record 1\n../a.yaml\n":        "line 2",
		"yamlsplit record 1\n/a.yaml\n":          "line 2",
		"yamlsplit record 1\n.git/config\n":      "line 2",
		"yamlsplit record 1\na\n=======\n":       "merge conflict",
		"# yamlsplit record 2\n# \"\\x2e./a\"\n": "line 2",
		"# yamlsplit record 2\n# \n":             "line 2",
	} {
		if _, err := parseRecord(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v", text, err)
		}
	}
}
