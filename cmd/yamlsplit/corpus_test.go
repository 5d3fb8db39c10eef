package main

import (
	"maps"
	"reflect"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	kubectl "sigs.k8s.io/yaml"

	"yamlsplit/internal/testkit"
)

// readAsKubectl cuts at bare markers, which is right for the corpus, and expands Lists.
func readAsKubectl(t *testing.T, stream string) (objects []any) {
	for text := range strings.SplitSeq("\n"+stream, "\n---\n") {
		var object map[string]any
		if err := kubectl.Unmarshal([]byte(text+"\n"), &object); err != nil {
			t.Fatal(err)
		}
		if items, isList := object["items"].([]any); isList {
			objects = append(objects, items...)
		} else if object != nil {
			objects = append(objects, object)
		}
	}
	return objects
}

func TestCorpus(t *testing.T) {
	total := 0
	for _, path := range testkit.Corpus(t) {
		want := readAsKubectl(t, string(testkit.Read(t, path)))
		total += len(want)
		if got := testkit.Lines[any](t, []byte(invoke("", "to-json", path).stdout)); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: to-json differs from kubectl", path)
		}
		if got := readAsKubectl(t, invoke("", "split", "--stdout", path).stdout); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: split --stdout differs from kubectl", path)
		}
		dir := t.TempDir()
		invoke("", "split", "-o", dir, path)
		byKey := func(path string) map[string]any {
			return testkit.Lines[map[string]any](t, []byte(invoke("", "to-json", "--format", "map", path).stdout))[0]
		}
		files := readFiles(t, dir)
		if len(files) != len(want)+1 || !maps.EqualFunc(byKey(dir), byKey(path), reflect.DeepEqual) {
			t.Errorf("%s: the folder's %d files differ from the stream", path, len(files))
		}
		// One chart prints a value that its defaults lack.
		if got := invoke("", "check", path, "--disable", "too-large,template-residue",
			"--strict"); got.code != exitDone {
			t.Errorf("%s: %s", path, got.stdout)
		}
	}
	if total != 407 {
		t.Errorf("%d objects, want 407", total)
	}
}

func TestSARIFIsValid(t *testing.T) {
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	schema, err := compiler.Compile(testkit.Shared(t, "reference/sarif-schema-2.1.0.json"))
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	t.Chdir(dir)
	writeFiles(t, map[string]string{
		"clean.yaml": configMap("a"), "é #1 100%.yaml": configMap("A") + "date: 1\n---\na: b: c\n",
	})
	for _, path := range []string{"clean.yaml", "é #1 100%.yaml", dir, "-"} {
		got := invoke("", "check", "--format", "sarif", path)
		log, err := jsonschema.UnmarshalJSON(strings.NewReader(got.stdout))
		if err == nil {
			err = schema.Validate(log)
		}
		if err != nil {
			t.Errorf("%s: %v", path, err)
		}
	}
}
