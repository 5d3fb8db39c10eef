package cluster

import (
	"fmt"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"
)

func decoded(text string) (value any) {
	asJSON, err := yaml.YAMLToJSON([]byte(text))
	if err != nil || utiljson.Unmarshal(asJSON, &value) != nil {
		panic(text)
	}
	return value
}

func liveOf(text string) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: decoded(text).(map[string]any)}
}

// wantedOf puts an object in the namespace shop, if it names no other and is no Namespace.
func wantedOf(text string) *Object {
	u := liveOf(text)
	if u.GetNamespace() == "" && u.GetKind() != "Namespace" && u.GetKind() != "CustomResourceDefinition" {
		u.SetNamespace("shop")
	}
	ref := Ref{u.GetAPIVersion(), u.GetKind(), u.GetNamespace(), u.GetName()}
	return &Object{Key: ref.ID().Key(), Ref: ref, Manifest: ToJSON(u.Object)}
}

func requireJSON(t *testing.T, got any, want string) {
	t.Helper()
	if string(ToJSON(got)) != string(ToJSON(decoded(want))) {
		t.Errorf("got %s, want %s", ToJSON(got), want)
	}
}

func TestAPathLeadsThroughMappingsAndLists(t *testing.T) {
	for text, want := range map[string]string{
		`a[0]`: "{a: [z, {b: 1}]}", `a[1].b`: "{a: [0, {b: z}]}", `a[2]`: "{a: [0, {b: 1}]}",
		`a[1]["c.d"].e`: "{a: [0, {b: 1, c.d: z}]}", `a[0].b`: "{a: [z, {b: 1}]}",
	} {
		root := decoded("{a: [0, {b: 1}]}")
		path, err := ParsePath(text)
		if err != nil {
			t.Fatal(err)
		}
		path.Set(root, "z")
		requireJSON(t, root, want)
	}
	list := decoded("[a]")
	if setChild(list, "-1", "z"); Child(list, "-1") != nil || Child(list, "1") != nil || Child(list, "a") != nil {
		t.Error("a list of one has another item")
	}
	setChild(list, "a", "z")
	requireJSON(t, list, "[a]")
	const want = `"a..b" is not a path such as spec.ports[0].port or metadata.labels["a.b/c"]`
	if _, err := ParsePath("a..b"); fmt.Sprint(err) != want {
		t.Error(err)
	}
}

func TestWhatALiveObjectMayAdd(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"{a: 1}", "{a: 1, b: 2}"}: true, {"{a: null}", "{a: 1}"}: true, {"[{a: 1}]", "[{a: 1, b: 2}]"}: true,
		{"{a: 1}", "{a: 2}"}: false, {"[1]", "[1, 2]"}: false, {"{a: 1}", "{}"}: false,
	} {
		if isPartOf(decoded(pair[0]), decoded(pair[1])) != want {
			t.Errorf("%s: want %t", pair, want)
		}
	}
	requireJSON(t, project(decoded("{a: {b: 1, c: 2}, d: 3, e: {f: 4}, g: 5}"),
		decoded("{a: {b: 0}, d: {x: 0}, e: 0}")),
		"{a: {b: 1}, d: 3, e: {f: 4}}")
}

func TestDifferencesNameTheDeepestFields(t *testing.T) {
	for pair, want := range map[[2]string]string{
		{"{a: 1, b: 2}", "{b: 2, a: 1}"}:              "[]",
		{"{b: {c: 1, d: 1}}", "{a: 1, b: {c: 2}}"}:    "[[a] [b c] [b d]]",
		{"{a: [1, 2], b: [1]}", "{a: [1, 3], b: []}"}: "[[a 1] [b]]",
		{"{a: {b: 1}}", "{a: [1]}"}:                   "[[a]]",
	} {
		if got := fmt.Sprint(differences(decoded(pair[0]), decoded(pair[1]), nil)); got != want {
			t.Errorf("%s: got %s, want %s", pair, got, want)
		}
	}
}

func TestOwnersAndBookkeepingAreNoContent(t *testing.T) {
	plain := liveOf("{metadata: {name: a}, data: {a: b}}")
	marked := liveOf(`{data: {a: b}, status: {c: d}, metadata: {name: a, generation: 2, resourceVersion: "3",
		managedFields: [], labels: {yamlsplit/owner: a, yamlsplit/token: b}, annotations: {yamlsplit/leaving: "true",
		yamlsplit/shared-with: c=d, kubectl.kubernetes.io/last-applied-configuration: e}}}`)
	if differsInContent(plain, marked) || differsInContent(plain, nil) {
		t.Error("the marks count")
	}
	if !differsInContent(plain, liveOf("{metadata: {name: a, labels: {a: b}}, data: {a: b}}")) {
		t.Error("a label does not count")
	}
}

func TestOwnersAreWrittenAndReadBack(t *testing.T) {
	three := owners{marks: []mark{{"a", "1"}, {"b", "2"}, {"c", "3"}}, isLeaving: true}
	o := liveOf("{metadata: {name: a}}")
	three.mark(o)
	requireJSON(t, o.Object, `{metadata: {name: a, labels: {yamlsplit/owner: a, yamlsplit/token: "1"},
		annotations: {yamlsplit/shared-with: "b=2,c=3", yamlsplit/leaving: "true"}}}`)
	if !ownersOf(o).equal(three) || three.equal(owners{marks: three.marks}) || three.String() != `"a" and "b" and "c"` {
		t.Error(ownersOf(o))
	}
}

func TestAKeptValueIsReplacedOnlyWhereItCannotBeChance(t *testing.T) {
	values := []KeptValue{{"short", "kept"}, {"", "none"}, {"7 chars", "no"}, {"8 chars!", "yes"}}
	secret := wantedOf(fmt.Sprintf(`{apiVersion: v1, kind: Secret, metadata: {name: a, annotations: {a: %s}},
		data: {own: %[1]s, copy: %[1]s, empty: "", url: %s, odd: "not base64"}}`,
		encodeBase64("short"), encodeBase64("a:8 chars!@b")))
	secret.Kept = []string{"own"}
	want := fmt.Sprintf("[{[data copy] %s} {[data url] %s}]", encodeBase64("kept"), encodeBase64("a:yes@b"))
	if got := fmt.Sprint(secret.FindKept(values)); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	other := wantedOf(fmt.Sprintf(`{apiVersion: v1, kind: ConfigMap, metadata: {name: a, labels: {a: 8 chars!}},
		data: {short: %s, seven: 7 chars, eight: x8 chars!}, spec: {own: 8 chars!, apiVersion: 8 chars!, kind: 8 chars!,
		name: 8 chars!, namespace: 8 chars!, selector: 8 chars!, image: 8 chars!}}`, encodeBase64("short")))
	other.Kept = []string{"own"}
	if got := fmt.Sprint(other.FindKept(values)); got != "[{[data eight] xyes} {[spec own] yes}]" {
		t.Error(got)
	}
}
