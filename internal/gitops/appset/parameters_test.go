package appset

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"yamlsplit/internal/worker"
)

var clusters = []Cluster{
	{Name: "North_1", Server: "https://north", Project: "shop", Labels: map[string]string{"env": "prod"},
		Annotations: map[string]string{"zone": "a"}},
	{Name: "hub", Server: "https://kubernetes.default.svc"},
}

// expand returns each Application, or the failure, and what is not known.
func expand(t *testing.T, in Input, spec string) string {
	t.Helper()
	var err error
	if in.Spec, err = yaml.YAMLToJSON([]byte(strings.ReplaceAll(spec, "git: {", "git: {repoURL: here, "))); err != nil {
		t.Fatal(err)
	}
	in.LocalURLs, in.Files = []string{"here"}, append(slices.Sorted(maps.Keys(files)), "private.yaml")
	result := Expand(in, func(path string) worker.File {
		if text, exists := files[filepath.ToSlash(path)]; exists {
			return worker.File{Text: []byte(text)}
		}
		return worker.File{Refusal: "it is private"}
	})
	if f := result.Failure; f != nil {
		return strings.Join(f.Path, ".") + ": " + f.Error()
	}
	var lines []string
	for _, a := range result.Applications {
		if in.Namespace == "" {
			lines = append(lines, a.Name)
		} else {
			lines = append(lines, fmt.Sprintf("%d %s", a.Generator, a.Text))
		}
	}
	if result.IsAssumed {
		lines = append(lines, "(assumed)")
	}
	return strings.Join(append(lines, result.Unknown...), "\n")
}

const (
	inGo         = "goTemplate: true, "
	moreClusters = "\nArgo CD may know more clusters than the repository declares"
	one          = "{list: {elements: [{a: x}]}}"
)

func setOf(settings, generators, name string) string {
	return fmt.Sprintf("{%sgenerators: [%s], template: {metadata: {name: '%s'}}}", settings, generators, name)
}

func TestTheParametersOfEachGenerator(t *testing.T) {
	const all = "{{toJson .}}"
	for _, c := range [][4]string{
		{inGo, "{clusters: {}}", all,
			`{"metadata":{"annotations":{"zone":"a"},"labels":{"env":"prod"}},"name":"North_1",` +
				`"nameNormalized":"north-1","project":"shop","server":"https://north"}` + "\n" +
				`{"name":"hub","nameNormalized":"hub","project":"","server":"https://kubernetes.default.svc"}` +
				moreClusters},
		{"", "{clusters: {selector: {matchExpressions: [{key: env, operator: DoesNotExist}]}}}", "{{name}}",
			"hub" + moreClusters},
		{"", "{clusters: {selector: {matchExpressions: [{key: env, operator: Exists}]}}}",
			"{{metadata.annotations.zone}}",
			"a" + moreClusters},
		{"", "{clusters: {selector: {matchLabels: {env: ''}}}}, " + one, "{{a}}", "x" + moreClusters},
		{"", "{clusters: {selector: {matchExpressions: [{key: env, operator: In, values: ['']}]}}}, " +
			"{clusters: null}, " + one,
			"{{a}}", "x" + moreClusters},
		{inGo, "{git: {files: [{path: ./envs/dev/c.json}]}}", all, `{"env":{"size":1},"path":{"basename":"dev",` +
			`"basenameNormalized":"dev","filename":"c.json","filenameNormalized":"c.json","path":"envs/dev",` +
			`"segments":["envs","dev"]}}`},
		{inGo, "{git: {directories: [{path: apps/My_DB}]}}", all,
			`{"path":{"basename":"My_DB","basenameNormalized":"my-db",` +
				`"path":"apps/My_DB","segments":["apps","My_DB"]}}`},
		{"", "{git: {directories: [{path: '*'}], pathParamPrefix: p}}", "{{p.path}} {{p.path[0]}}",
			"apps apps\nenvs envs"},
		{"", "{git: {files: [{path: 'envs/[!e]?[uv]/*.json'}]}}", "{{path}}", "envs/dev"},
		{"", "{git: {files: [{path: 'envs/['}, {path: envs/d}]}}, " + one, "{{a}}", "x"},
		{inGo, "{list: {elements: [{a: [b, {c: 1}]}, {a: [b]}]}, selector: {matchLabels: {a.1.c: '1'}}}", "{{len .a}}",
			"2"},
		{inGo, "{matrix: {generators: [" + one + ", {list: {elements: [{b: x}, {b: z}]}, " +
			"selector: {matchLabels: {b: '{{.a}}'}}}]}}", "{{.b}}", "x"},
		{inGo + "goTemplateOptions: [missingkey=error], ", "{matrix: {generators: [" + one + ", {git: " +
			"{directories: [{path: apps}], values: {v: '{{.a}}-{{.path.path}}'}, template: {a: '{{.gone}}'}}}]}}",
			"{{.values.v}}", "x-apps"},
		{inGo, "{matrix: {generators: [{list: {elements: [{a: ''}]}}, " + one + "]}}", "{{.a}}", "x"},
		{"", "{matrix: {generators: [" + one + ", {list: {elements: [{a: x, b: z}]}}]}}", "{{a}}{{b}}", "xz"},
		{"", "{merge: {mergeKeys: [a], generators: [{list: {elements: [{a: x, b: z}]}}, " +
			"{list: {elements: [{a: x, b: ''}]}}]}}",
			"{{a}}{{b}}", "x"},
		{"", "{merge: {mergeKeys: [name], generators: [{clusters: {}}, " + one + "]}}", "{{name}}", "North_1\nhub" +
			moreClusters},
		{"", "{merge: {mergeKeys: [name], generators: [" + one + ", {clusters: {}}]}}", "{{a}}", "x\n(assumed)" +
			moreClusters},
		{"", "{plugin: {}}, {plugin: {}}, {git: {repoURL: other}}", "a",
			"it has a generator \"plugin\"\na git generator reads another repository"},
		{inGo, one, `{{normalize "-A.b."}} {{len (normalize (repeat 300 "a"))}} {{len (slugify (repeat 60 "a"))}}`,
			"a.b 253 50"},
		{inGo, one, `{{slugify -1 "a"}},{{slugify 5 "ab.cd"}},{{slugify 2 "a b"}},{{slugify 2 "abc-d"}}`,
			",ab-cd,a,ab"},
	} {
		spec := setOf(c[0], c[1], c[2])
		if got := expand(t, Input{Clusters: clusters}, spec); got != c[3] {
			t.Errorf("%s\ngives %s\nwant  %s", spec, got, c[3])
		}
	}
	if got := expand(t, Input{HasNewGlobs: true},
		setOf("", "{git: {files: [{path: 'envs/*/*.json'}]}}", "{{path}}")); got != "envs/dev" {
		t.Errorf("with the new globs: %s", got)
	}
}

func TestWhyASetFails(t *testing.T) {
	const strict = inGo + "goTemplateOptions: [missingkey=error], "
	const noKey = `at <.b>: map has no entry for key "b"`
	many := func(count int) string { return "{list: {elements: [" + strings.Repeat("{a: x},", count) + "]}}" }
	for _, c := range [][3]string{
		{"goTemplate: 1, ", one, ": a field of its spec has the wrong type"},
		{inGo + "goTemplateOptions: [strict], ", one,
			`template.metadata.name: goTemplateOptions has "strict", which Go does not know`},
		{inGo + "templatePatch: a, ", one,
			"templatePatch: once it is rendered, the templatePatch is not a mapping in YAML"},
		{inGo + "templatePatch: '{{expandenv .a}}', ", one, `templatePatch: function "expandenv" not defined`},
		{inGo + "templatePatch: '{{getHostByName}}', ", one, `templatePatch: function "getHostByName" not defined`},
		{strict, "{list: {elements: [{a: x}], template: {spec: {list: [a, '{{.b}}']}}}}", "template.spec.list.1: " +
			noKey},
		{strict, "{list: {elements: [{a: x}], template: {'{{.b}}': a}}}", "template.{{.b}}: " + noKey},
		{strict, "{clusters: {values: {v: '{{.b}}'}}}", "generators.0.clusters.values.v: " + noKey},
		{strict, "{matrix: {generators: [" + one + ", {list: {elements: ['{{.b}}']}}]}}",
			"generators.0.matrix.generators.1.list.elements.0: " + noKey},
		{strict, "{matrix: {generators: [" + one + ", {selector: {a: '{{.b}}'}}]}}",
			"generators.0.matrix.generators.1.selector.a: " + noKey},
		{"", "{list: {elements: [{values: {a.b: 1}}]}}",
			`generators.0.list.elements.0.values.a.b: without goTemplate, "values.a.b" must be a string`},
		{"", "{list: {elements: [{a: {b: c}}]}}",
			`generators.0.list.elements.0.a: without goTemplate, "a" must be a string`},
		{"", "{matrix: {generators: [{list: {elementsYaml: a}}, " + one + "]}}",
			"generators.0.matrix.generators.0.list.elementsYaml: elementsYaml is not a list of mappings"},
		{"", "{matrix: {}}", "generators.0.matrix: a matrix takes exactly two generators"},
		{"", "{matrix: {generators: [" + one + ", {list: {elements: [{a: z}]}}]}}",
			`generators.0.matrix: both generators of the matrix give "a", with different values`},
		{"", "{merge: {}}", "generators.0.merge: a merge takes two or more generators, and mergeKeys"},
		{"", "{merge: {mergeKeys: [a], generators: [" + one + ", {merge: {}}]}}",
			"generators.0.merge.generators.1.merge: a merge takes two or more generators, and mergeKeys"},
		{"", "{merge: {mergeKeys: [a], generators: [" + one + ", " + many(2) + "]}}",
			"generators.0.merge.generators.1: two sets of one generator have the same values for the mergeKeys"},
		{"", "{git: {files: [{path: '*.txt'}]}}",
			"generators.0.git.files: envs/dev/bad.txt is neither a mapping nor a list of mappings"},
		{"", "{git: {files: [{path: private.yaml}]}}",
			"generators.0.git.files: cannot read private.yaml: it is private"},
		{"", "{matrix: {generators: [" + many(101) + ", " + many(100) + "]}}",
			"generators.0.matrix: it is over yamlsplit's limit of 10000 Applications"},
		{"", many(10_001), "generators.0: it is over yamlsplit's limit of 10000 Applications"},
	} {
		spec := setOf(c[0], c[1], "{{.a}}")
		if got := expand(t, Input{Clusters: clusters}, spec); got != c[2] {
			t.Errorf("%.200s\ngives %.200s\nwant  %s", spec, got, c[2])
		}
	}
}

func TestAClusterThatIsOnlyAssumedFailsNothing(t *testing.T) {
	for spec, want := range map[string]string{
		setOf("", "{clusters: {}}", "{{server}}"): "https://kubernetes.default.svc\n(assumed)" +
			moreClusters,
		setOf(inGo, "{clusters: {}}, "+one, "{{.a}}"):                  "x\n(assumed)" + moreClusters,
		setOf("", "{clusters: {selector: {matchLabels: {a: b}}}}", ""): moreClusters[1:],
		setOf(inGo, "{clusters: {}}", `{{fail "no"}}`): "(assumed)" + moreClusters +
			"\nwith the clusters that are declared here, at <fail \"no\">: error calling fail: no",
	} {
		if got := expand(t, Input{}, spec); got != want {
			t.Errorf("%s\ngives %s\nwant  %s", spec, got, want)
		}
	}
}

func TestAnApplicationIsItsTemplatesAndItsPatch(t *testing.T) {
	const spec = `{goTemplate: true, templatePatch: 'spec: {project: patched, gone: null, emptied: "", added: {{.a}}}',
		generators: [{list: {}}, {list: {elements: [{a: x}], template: {spec: {own: 1, kept: "", gone: null}}}}],
		template: {other: a, metadata: {name: a, namespace: other},
			spec: {project: shop, kept: a, gone: a, emptied: a, '{{.a}}': [1]}}}`
	const want = `1 {"apiVersion":"argoproj.io/v1alpha1","kind":"Application",` +
		`"metadata":{"name":"a","namespace":"argocd"},` +
		`"spec":{"added":"x","emptied":"","kept":"a","own":1,"project":"shop","x":[1]}}`
	if got := expand(t, Input{Namespace: "argocd"}, spec); got != want {
		t.Error(got)
	}
}
