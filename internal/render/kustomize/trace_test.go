package kustomize

import (
	"fmt"
	"strings"
	"testing"

	"yamlsplit/internal/document"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/render"
)

func parsed(text string) document.Node {
	return render.Parse("a", []byte(text), render.Reading{}).First()
}

// stepsOf takes steps such as "patch {a: b}". The first is on line 1, and so on.
func stepsOf(texts ...string) (steps []*step) {
	kinds := map[string]stepKind{"object": object, "patch": mergePatch, "ops": jsonPatch}
	for i, text := range texts {
		name, text, _ := strings.Cut(text, " ")
		node := parsed(strings.Repeat("\n", i) + text)
		s := &step{entry: &entry{field: fieldNamed("resources"), node: node}, kind: kinds[name], node: node}
		if s.kind == setting {
			s.field = fieldNamed(name)
		}
		if strings.HasSuffix(name, "Generator") {
			s.kind = generator
		}
		steps = append(steps, s)
	}
	return steps
}

// fieldOf takes keys with spaces between them, where "0" is a list's first item. A last word "key" is the field's key,
// and "lacks" is a field that it lacks.
func fieldOf(built, keys string) render.Field {
	f := render.Field{Root: parsed(built)}
	n := f.Root
	for key := range strings.FieldsSeq(keys) {
		switch key {
		case "key":
			f.IsKey = true
		case "lacks":
			f.IsLack, f.Lacking = true, f.Path
		case "0":
			for item := range n.Items() {
				n = item
				break
			}
			f.Path = append(f.Path, render.Hop{Value: n})
		default:
			n = n.Get(key)
			f.Path = append(f.Path, render.Hop{Key: key, Index: -1, Value: n})
		}
	}
	return f
}

func TestWhichStepWroteAField(t *testing.T) {
	const (
		named     = "{kind: A, metadata: {name: a, namespace: b}, spec: c}"
		generated = "{type: t, metadata: {name: g, labels: {l: v}}, data: {a: b, f: c, name: d, type: e}}"
		generator = "secretGenerator {name: g, type: t, literals: [a=b], files: [dir/f], options: {labels: {l: v}}}"
	)
	for _, c := range []struct {
		steps             []string
		built, keys, want string
	}{
		// The last that has the value, or else the last that has most of the path.
		{[]string{"object {a: x}", "patch {a: x}", "patch {a: y}"}, "{a: x}", "a", "1 x"},
		{[]string{"object {spec: x}", "patch {spec: x}", "patch {spec: y}"}, "{spec: x}", "spec", "2 x"},
		{[]string{"object {spec: x}", "patch {spec: y}"}, "{spec: x}", "spec key", "2 spec"},
		{[]string{"object {a: {b: x}}", "patch {a: {b: y}}", "patch {a: {}}"}, "{a: {b: z}}", "a b", "2 y"},
		// A patch's name only says what it is for.
		{[]string{"object " + named, "patch " + named}, named, "kind", "1 A"},
		{[]string{"object " + named, "patch " + named}, named, "metadata name", "1 a"},
		{[]string{"object " + named, "patch " + named}, named, "metadata namespace", "1 b"},
		{[]string{"object " + named, "ops [{op: add, path: /kind, value: A}]"}, named, "kind", "2 A"},
		{[]string{"object {a: {namespace: x}}", "patch {a: {namespace: x}}"}, "{a: {namespace: x}}", "a namespace",
			"2 x"},
		{[]string{"object {metadata: {a: x}}", "patch {metadata: {a: x}}"}, "{metadata: {a: x}}", "metadata a", "2 x"},
		// Operations.
		{[]string{"object {a: x}", "ops [{op: test, path: /a, value: x}, {op: remove, path: /a}]"}, "{a: x}", "a",
			"1 x"},
		{[]string{"object {a: x}", "ops [{op: add, path: '', value: {a: x}}]"}, "{a: x}", "a", "1 x"},
		{[]string{"object {}", "ops [{op: add, path: /a~1b~0, value: x}]"}, "{a/b~: x}", "a/b~", "2 x"},
		{[]string{"object {}", "ops [{op: copy, from: /b, path: /a}]"}, "{a: x}", "a", "2 /a"},
		{[]string{"object {}", "ops [{op: add, path: /a/-, value: x}]"}, "{a: [x]}", "a 0", "2 x"},
		{[]string{"object {a: [z]}", "ops [{op: add, path: /a/1, value: y}]"}, "{a: [x]}", "a 0", "1 z"},
		{[]string{"object {a: [z]}", "ops [{op: add, path: /a/0, value: y}]"}, "{a: [x]}", "a 0", "2 y"},
		// Generators.
		{[]string{generator}, generated, "", "1 name"}, {[]string{generator}, generated, "data a", "1 a=b"},
		{[]string{generator}, generated, "data f", "1 dir/f"}, {[]string{generator}, generated, "type", "1 t"},
		{[]string{generator}, generated, "metadata name", "1 g"},
		{[]string{generator}, generated, "data name", "1 name"},
		{[]string{generator}, generated, "data type", "1 name"},
		{[]string{generator}, generated, "metadata labels l", "1 v"},
		{[]string{generator}, generated, "metadata labels l key", "1 l"},
		// A setting, unless the source is wrong already.
		{[]string{"object {name: a}", "namePrefix p-"}, "{name: p-a}", "name", "2 p-"},
		{[]string{"object {name: a}", "nameSuffix '-s'"}, "{name: a-s}", "name", "2 -s"},
		{[]string{"object {name: A}", "namePrefix p-"}, "{name: p-A}", "name", "1 A"},
		{[]string{"object {name: ''}", "namePrefix p-"}, "{name: p-}", "name", "2 p-"},
		{[]string{"object {name: '${A}'}", "namePrefix p-"}, "{name: p-a}", "name", "1 ${A}"},
		{[]string{"object {other: a}", "namePrefix p-"}, "{other: p-a}", "other", "1 a"},
		{[]string{"object {image: a}", "images {name: a, newName: long, newTag: t}"}, "{image: 'long:t'}", "image",
			"2 long"},
		{[]string{"object {image: a}", "images {newName: b, newTag: t, digest: ''}"}, "{image: 'b:t'}", "image", "2 t"},
		{[]string{"object {}", "commonLabels {k: v}"}, "{selector: {k: v}}", "selector k key", "2 k"},
		{[]string{"object {}", "commonAnnotations {k: v}"}, "{annotations: {k: v}}", "annotations k", "2 v"},
		{[]string{"object {}", "labels {pairs: {k: v}}"}, "{matchLabels: {k: v}}", "matchLabels k", "2 v"},
		{[]string{"object {}", "replicas {count: 3}"}, "{replicas: 3}", "replicas", "2 3"},
		{[]string{"object {b: a}", "replacements {fieldPaths: [a.b]}"}, "{b: x}", "b", "2 a.b"},
		{[]string{"object {b: a}", "replacements {fieldPaths: [a.c], d: x}"}, "{b: xy}", "b", "1 a"},
		{[]string{"object {b: a}", "transformers {fieldPaths: [a.b]}"}, "{b: x}", "b", "1 a"},
		{[]string{"object {b: a}", "transformers {value: x}"}, "{b: x}", "b", "2 x"},
		// A field that is lacking.
		{[]string{"object {a: {b: x}}", "patch {a: {c: x}}"}, "{a: {b: x, c: x}}", "a lacks", "1 b"},
		{[]string{"object {a: {b: x}}", "patch {a: {c: x}}"}, "{a: {b: x, c: x}}", "a key lacks", "1 a"},
		{[]string{"object {a: {b: x, c: x}}", "patch {a: {c: x}}"}, "{a: {c: x}}", "a lacks", "2 c"},
		{[]string{"object {a: {b: x}}", "patch {c: x}"}, "{a: {}}", "a lacks", "1 b"},
		{[]string{"object {a: {c: x}}"}, "{a: {b: {}}}", "a b lacks", "1 a"},
		{[]string{"object {a: {b: x}}", "patch {a: {c: x, b: null}}"}, "{a: {c: x}}", "a lacks", "2 b"},
		{[]string{"object {a: {c: x, b: null}}"}, "{a: {c: x}}", "a lacks", "1 c"},
		{[]string{"object {a: {b: x}}", "ops [{op: remove, path: /a/b}]"}, "{a: {}}", "a lacks", "2 /a/b"},
		{[]string{"object {a: {b: {}}}", "ops [{op: remove, path: /a/b/c}]"}, "{a: {b: {}}}", "a lacks", "1 b"},
		{[]string{"object {a: {b: x}}", "ops [{op: add, path: /a/b, value: x}]"}, "{a: {b: x}}", "a lacks", "1 b"},
	} {
		b := &Build{}
		b.order = stepsOf(c.steps...)
		var writers []*step
		for _, s := range b.order {
			if s.kind != setting {
				writers = append(writers, s)
			}
		}
		n := b.findWriter(writers, fieldOf(c.built, c.keys))
		if got := fmt.Sprint(n.Place().Line, " ", n.Text()); got != c.want {
			t.Errorf("%q of %q: got %s, want %s", c.keys, c.steps, got, c.want)
		}
	}
}

func TestWhatATargetSelects(t *testing.T) {
	id := kube.ID{APIVersion: "apps/v1", Group: "apps", Kind: "Deployment", Namespace: "shop", Name: "web"}
	for target, want := range map[string]bool{
		"group: apps, version: v1, kind: Deployment, namespace: shop, name: web": true, "name: a|w.b": true,
		"group: batch": false, "version: v2": false, "kind: Job": false, "namespace: a": false, "name: a": false,
		"name: w.": false, "name: .b": false, "name: we|a": false, "name: (": false,
	} {
		if s := stepsOf("patch {target: {" + target + "}}")[0].selector(); s.matches(id) != want || s.hasLabels {
			t.Errorf("%s: want %t", target, want)
		}
	}
	for _, key := range []string{"labelSelector", "annotationSelector"} {
		if !stepsOf("patch {target: {" + key + ": a}}")[0].selector().hasLabels {
			t.Errorf("%s is passed over", key)
		}
	}
	untargeted := stepsOf("patch {a: b}")[0]
	untargeted.object = &kube.Object{ID: kube.ID{Kind: "Job", Name: "a.b"}}
	if s := untargeted.selector(); !s.matchesName("Job", "a.b") || s.matchesName("Job", "a-b") ||
		s.matchesName("Pod", "a.b") {
		t.Error("a patch without a target selects its own kind and name")
	}
}

func TestWhichSourcesAnObjectMayHave(t *testing.T) {
	for _, c := range []struct {
		steps      []string
		name, want string
	}{
		{[]string{"object a", "object ab", "patch ab", "secretGenerator ab"}, "ab", "[2]"},
		{[]string{"object a"}, "ab", "[]"}, {[]string{"object a", "object c", "namePrefix"}, "ba", "[1]"},
		{[]string{"object a", "nameSuffix"}, "ab", "[1]"}, {[]string{"object a", "transformers"}, "ab", "[1]"},
		{[]string{"object ab", "object a shop", "namePrefix"}, "cab", "[1]"},
		{[]string{"object a", "object a shop", "object a other"}, "a", "[2]"},
		{[]string{"object a", "object a other"}, "a", "[1 2]"},
		{[]string{"configMapGenerator a", "object a shop"}, "a", "[1 2]"},
		{[]string{"configMapGenerator a"}, "a-bcdfghkmt2", "[1]"},
	} {
		var texts []string
		for _, text := range c.steps {
			words := append(strings.Fields(text), "", "")
			texts = append(texts, fmt.Sprintf("%s {name: %q, namespace: %q}", words[0], words[1], words[2]))
		}
		b := &Build{}
		b.order = stepsOf(texts...)
		for _, s := range b.order {
			if s.kind == object || s.kind == mergePatch {
				id := kube.ID{Kind: "ConfigMap", Name: s.node.Get("name").Text(),
					Namespace: s.node.Get("namespace").Text()}
				s.object = &kube.Object{ID: id}
			}
		}
		var lines []int
		for _, s := range b.likelySources(objectID{Kind: "ConfigMap", Namespace: "shop", Name: c.name}) {
			lines = append(lines, s.node.Place().Line)
		}
		if fmt.Sprint(lines) != c.want {
			t.Errorf("%+v: got %v", c, lines)
		}
	}
}

func TestWhichTextsOfAStepArePublic(t *testing.T) {
	for text, want := range map[string]string{
		"object {kind: ConfigMap, data: {a: b}}":                 "kind ConfigMap data a b",
		"secretGenerator {name: a, literals: [b=c]}":             "name a literals",
		"generators {kind: SecretGenerator, literals: [b=c]}":    "kind SecretGenerator literals",
		"patch {target: {kind: Secret}, data: a, stringData: b}": "target kind Secret data stringData",
		"patch {target: {kind: ConfigMap}, data: a}":             "target kind ConfigMap data a",
	} {
		var got []string
		stepsOf(text)[0].eachPublicText(func(text string) { got = append(got, text) })
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %s", text, got)
		}
	}
}

func TestWhichStepsCopyAValueOrDeleteAnObject(t *testing.T) {
	for text, want := range map[string]string{
		"ops [{op: copy, from: /a}]": "true false", "ops [{op: add}]": "false false", "patch {from: a}": "false false",
		"vars {name: a}": "true false", "replacements {source: a}": "true false", "images {name: a}": "false false",
		"patch {$patch: delete}": "false true", "patch {$patch: replace}": "false false",
		"object {$patch: delete}": "false false",
	} {
		if s := stepsOf(text)[0]; fmt.Sprint(s.copies(), s.deletes()) != want {
			t.Errorf("%s: want %s", text, want)
		}
	}
}
