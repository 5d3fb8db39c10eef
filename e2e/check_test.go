//go:build e2e

package e2e

import (
	"bytes"
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"yamlsplit/internal/testkit"
)

// slot is a place in an object where a value can be replaced.
type slot struct {
	path  string
	value any
	set   func(any)
	in    map[string]any // nil in a list
}

func slots(path string, v any) (found []slot) {
	switch v := v.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			found = append(found, slot{path + "." + key, v[key], func(x any) { v[key] = x }, v})
			found = append(found, slots(path+"."+key, v[key])...)
		}
	case []any:
		for i := range v {
			found = append(found, slot{path + "[]", v[i], func(x any) { v[i] = x }, nil})
			found = append(found, slots(path+"[]", v[i])...)
		}
	}
	return found
}

// mutation is a family of changes, of which some are valid and some are not.
type mutation struct {
	name    string
	applies func(o object, path string) bool
	values  []any
}

var awkwardNames = []any{"Upper", "under_score", "a.b", "a:b", "a/b", "-a", "a-", "1a", "a b", "é", "fine",
	strings.Repeat("n", 53), strings.Repeat("n", 64), strings.Repeat("n", 254)}

var mutations = []mutation{
	{"types", func(_ object, path string) bool {
		return !slices.Contains([]string{".kind", ".apiVersion", ".metadata.namespace"}, path)
	}, []any{8080, "80", true, "yes", 1.5, 1 << 40, []any{"a"}, map[string]any{"a": "b"}}},
	{"names", func(_ object, path string) bool {
		return path == ".metadata.name" || strings.HasSuffix(path, "ontainers[].name")
	}, awkwardNames},
	{"labels", func(_ object, path string) bool {
		return strings.Contains(path, "abels.") || strings.Contains(path, "nodeSelector.") || strings.Contains(path, "metadata.annotations.")
	}, append([]any{"1.0+x", "", "Example.org/a", "a/b/c"}, awkwardNames...)},
	{"base64", func(o object, path string) bool {
		return o.text("kind") == "Secret" && strings.HasPrefix(path, ".data.")
	}, []any{"aGk=", "aGk", "aGl=", "aG k=", "aG\nk=\n", "aGk==", "-_-_", "aGk=aGk=", "", "not base64!", 1234, []any{104, 105}}},
	{"quantities", func(_ object, path string) bool {
		return strings.Contains(path, "resources.limits.") || strings.Contains(path, "resources.requests.")
	}, []any{"1GB", "1gi", "100 Mi", "1K", "1e3", "0.5", 0.25, "100m", " 1", "1Mi ", "", "1.5.2", "+1", "1,5", "-1", "Mi"}},
}

// mutate changes one value of the object or, for half of the labels, one key.
func (m mutation) mutate(g *testkit.Generator, o object) (description string) {
	places := slices.DeleteFunc(slots("", map[string]any(o)), func(s slot) bool { return !m.applies(o, s.path) })
	if len(places) == 0 {
		return ""
	}
	place, value := places[g.IntN(len(places))], m.values[g.IntN(len(m.values))]
	if key, isText := value.(string); isText && m.name == "labels" && place.in != nil && g.IntN(2) == 0 {
		place.in[key] = "value"
		return fmt.Sprintf("%s: the key %.70q beside %s", o, key, place.path)
	}
	description = fmt.Sprintf("%s: %s = %.70v", o, place.path, value)
	place.set(value)
	return description
}

func TestCheckAgreesWithTheServer(t *testing.T) {
	c, g := startCluster(t), testkit.NewGenerator(7)
	originals := objectsOf(t, append([]string{"-n", "default", "--exclude-kind", "CustomResourceDefinition,Namespace"},
		append(testkit.Corpus(t), "testdata/awkward.yaml")...)...)
	c.addNamespaces(originals, nil)
	originals = slices.DeleteFunc(originals, func(o object) bool { return c.collection(o) == "" })

	for _, m := range mutations {
		var stream []byte
		var descriptions []string
		var refusals []error
		for len(refusals) < 200 {
			original := originals[g.IntN(len(originals))]
			o := testkit.Lines[object](t, original.json())[0]
			if description := m.mutate(g, o); description != "" {
				_, refusal := c.dryRun(c.collection(original), o)
				stream, descriptions, refusals = append(append(stream, o.json()...), '\n'), append(descriptions, description), append(refusals, refusal)
			}
		}
		faults, refused, caught := errorsByLine(t, stream), 0, 0
		for i, refusal := range refusals {
			switch fault := faults[i+1]; {
			case refusal == nil && fault != "":
				t.Errorf("the server accepts %s, but check says: %s", descriptions[i], fault)
			case refusal != nil && fault != "":
				refused, caught = refused+1, caught+1
			case refusal != nil:
				refused++
				t.Logf("missed %s: %v", descriptions[i], refusal)
			}
		}
		if t.Logf("%s: caught %d of %d refusals in %d", m.name, caught, refused, len(refusals)); caught < refused/2 {
			t.Errorf("%s: too few were caught", m.name)
		}
	}
}

func errorsByLine(t *testing.T, stream []byte) map[int]string {
	command := exec.Command("yamlsplit", "check", "--format", "json", "--disable", "duplicate-resource,secret-whitespace")
	command.Stdin = bytes.NewReader(stream)
	out, err := command.Output()
	if command.ProcessState.ExitCode() != 1 {
		t.Fatalf("check found nothing (%v)", err)
	}
	faults := map[int]string{}
	for _, f := range testkit.Lines[struct {
		Line              int
		Severity, Message string
	}](t, out) {
		if f.Severity == "error" {
			faults[f.Line] = f.Message
		}
	}
	return faults
}
