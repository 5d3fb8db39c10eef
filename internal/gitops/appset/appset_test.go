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

var files = map[string]string{
	"apps/web/a.yaml": "", "apps/web/deep/a.yaml": "", "apps/My_DB/a.yaml": "", "apps/.hidden/a.yaml": "",
	"envs/dev/c.json": `{"env": {"size": 1}}`, "envs/eu/prod/c.json": `[{"env": {"size": 2}}, {"env": {"size": 3}}]`,
	"envs/dev/bad.txt": "text",
}

// names returns the Applications' names, or the failure, and then a mark if not all is known.
func names(t *testing.T, spec string) string {
	t.Helper()
	text, err := yaml.YAMLToJSON([]byte(strings.ReplaceAll(spec, "git: {", "git: {repoURL: here, ")))
	if err != nil {
		t.Fatal(err)
	}
	in := Input{
		Spec: text, LocalURLs: []string{"here"}, Files: slices.Sorted(maps.Keys(files)),
		Clusters: []Cluster{{Name: "North_1", Server: "https://north", Labels: map[string]string{"env": "prod"}}},
	}
	result := Expand(in,
		func(path string) worker.File { return worker.File{Text: []byte(files[filepath.ToSlash(path)])} })
	if result.Failure != nil {
		return "fails at " + strings.Join(result.Failure.Path, ".")
	}
	var all []string
	for _, a := range result.Applications {
		all = append(all, a.Name)
	}
	return strings.Join(all, " ") + strings.Repeat(" ?", min(1, len(result.Unknown)))
}

func TestGenerators(t *testing.T) {
	const (
		flat, inGo = "", "goTemplate: true"
		strict     = "goTemplate: true\ngoTemplateOptions: [missingkey=error]"
		letters    = "{list: {elements: [{a: x}, {a: w}]}}"
	)
	for _, c := range [][4]string{
		{flat, letters + ", {list: {elements: [{a: z, values: {b: c}}]}}", "{{ a }}{{values.b}}",
			"x{{values.b}} w{{values.b}} zc"},
		{flat, "{list: {elements: [{a: 1}]}}", "{{a}}", "fails at generators.0.list.elements.0.a"},
		{inGo, "{list: {elements: [{a: {b: 1}}], elementsYaml: '[{a: {b: 2}}]'}}", "{{.a.b}}{{.c}}",
			"1<no value> 2<no value>"},
		{strict, letters, "{{.c}}", "fails at template.metadata.name"},
		{inGo, letters, `{{ env "HOME" }}`, "fails at template.metadata.name"},
		{inGo, "{list: {elements: [{a: Big Shop_1}]}}", "{{normalize .a}},{{slugify 7 .a}},{{upper .a}}",
			"big-shop-1,big,BIG SHOP_1"},
		{flat, "{list: {elements: [{a: x}, {a: w}]}, selector: {matchLabels: {a: w}}}", "{{a}}", "w"},
		{flat, "{list: {elements: [{a: x}], template: {metadata: {name: 'own-{{a}}'}}}}", "{{a}}", "own-x"},

		{flat, "{git: {directories: [{path: 'apps/*'}]}}", "{{path[0]}}-{{path.basenameNormalized}}",
			"apps-my-db apps-web"},
		{inGo, "{git: {directories: [{path: apps/web, exclude: true}, {path: '*/w*'}, {path: '*/*/deep'}]}}",
			"{{.path.path}}", "apps/web/deep"},
		{flat, "{git: {directories: [{path: './apps/*'}]}}", "{{path}}", ""},
		{flat, "{git: {files: [{path: 'envs/*.json'}], values: {v: '{{path.filename}}'}}}", "{{env.size}}{{values.v}}",
			"1c.json 2c.json 3c.json"},
		{inGo, "{git: {files: [{path: envs/eu}], pathParamPrefix: p}}", "{{.p.path.basename}}{{.env.size}}",
			"prod2 prod3"},
		{inGo, "{git: {files: [{path: '*.txt'}]}}", "a", "fails at generators.0.git.files"},
		{flat, "{git:  {repoURL: other}}, " + letters, "{{a}}", "x w ?"},

		{flat, "{clusters: {}}", "{{nameNormalized}}", "north-1 in-cluster ?"},
		{flat, "{clusters: {}}", "{{metadata.labels.env}}", "prod ?"},
		{inGo, "{clusters: {selector: {matchExpressions: [{key: env, operator: In, values: [prod]}]}}}",
			"{{.metadata.labels.env}}", "prod ?"},
		{inGo, "{clusters: {flatList: true}}", "{{range .clusters}}{{.name}}{{end}}", "North_1in-cluster ?"},
		{flat, "{pullRequest: {github: {}}}, " + letters, "{{a}}", "x w ?"},

		{inGo, "{matrix: {generators: [" + letters + ", {git: {directories: [{path: 'apps/{{.a}}*'}]}}]}}",
			"{{.a}}{{.path.basename}}", "wweb"},
		{inGo, "{matrix: {generators: [" + letters + ", {list: {elements: [{a: z}]}}]}}", "{{.a}}", "x w"},
		{flat, "{matrix: {generators: [" + letters + ", {list: {elements: [{a: z}]}}]}}", "{{a}}",
			"fails at generators.0.matrix"},
		{flat, "{matrix: {generators: [" + letters + "]}}", "{{a}}", "fails at generators.0.matrix"},
		{flat, "{merge: {mergeKeys: [a], generators: [" + letters + ", {list: {elements: [{a: w, b: c}, {a: z}]}}]}}",
			"{{a}}{{b}}", "x{{b}} wc"},
		{flat, "{merge: {mergeKeys: [b], generators: [" + letters + ", " + letters + "]}}", "{{a}}",
			"fails at generators.0.merge.generators.0"},
		{inGo + "\ntemplatePatch: 'metadata: {name: {{.a}}2}'", letters, "{{.a}}", "x2 w2"},
		{inGo + "\ntemplatePatch: '{{.a}}'", letters, "{{.a}}", "fails at templatePatch"},
		{inGo + "\ntemplatePatch: 'metadata: {name: null}'", letters, "{{.a}}", " "},

		{inGo, letters, `{{slugify 4 false "ab cd"}},{{slugify 3 false "ab cd"}},{{slugify 5 "ab cd"}}{{.a}}`,
			"ab-c,ab,ab-cdx ab-c,ab,ab-cdw"},
		{inGo, letters, `{{(fromYaml (toYaml .)).a}}{{toYaml 1}}{{last (fromYamlArray "[b, c]")}}`, "x1c w1c"},
		{inGo + "\ngoTemplateOptions: [strict]", letters, "{{.a}}", "fails at template.metadata.name"},
		{inGo, "{git: {directories: [{path: apps/web}], values: {v: '{{.path.basename}}'}}}", "{{.values.v}}", "web"},
		{inGo, "{list: {elements: [], elementsYaml: text}}", "a", "fails at generators.0.list.elementsYaml"},
		{flat, "{list: {elements: [{a: x}, {a: w}]}, " +
			"selector: {matchExpressions: [{key: a, operator: NotIn, values: [x]}]}}", "{{a}}", "w"},
		{flat, "{merge: {generators: [" + letters + ", " + letters + "]}}", "{{a}}", "fails at generators.0.merge"},
		{flat, "{merge: {mergeKeys: [a], generators: [" + letters + "]}}", "{{a}}", "fails at generators.0.merge"},
		{flat, "{matrix: {generators: [" + letters + ", {list: {elements: [{b: 1}]}}]}}", "{{a}}",
			"fails at generators.0.matrix.generators.1.list.elements.0.b"},
		{"goTemplate: 1", letters, "{{a}}", "fails at "},
	} {
		spec := fmt.Sprintf("%s\ngenerators: [%s]\ntemplate: {metadata: {name: '%s'}}", c[0], c[1], c[2])
		if got := names(t, spec); got != c[3] {
			t.Errorf("%s\ngives %q, want %q", spec, got, c[3])
		}
	}
}
