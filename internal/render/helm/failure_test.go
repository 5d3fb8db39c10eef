package helm

import (
	"strings"
	"testing"
)

// The messages are those of Helm 4.2 and 3.9.
func TestHelmsMessagesAreLedToTheirLines(t *testing.T) {
	const schema = "values don't meet the specifications of the schema(s) in the following chart(s):\n"
	const tpl = `template: c/templates/a.yaml:6:8: executing "c/templates/a.yaml" at <tpl .Values.x .>: `
	chart := files{
		"templates/a.yaml":      configMap + "data:\n  a: {{ include \"h\" . }}\n",
		"templates/_h.tpl":      "\n{{ define \"h\" }}\n{{ .Values.x.y }}\n{{ end }}",
		"values.yaml":           "a: 1\nb:\n  c: [x, 2]\n  d: hunter2\n  e: 1\nblank: ''\ndb:\n  a: 1\n",
		"templates/b.yaml":      `{{ if not (.Capabilities.APIVersions.Has "a.org/v1") }}{{ fail "no CRD" }}{{ end }}`,
		"values.schema.json":    "{}",
		"charts/db/Chart.yaml":  strings.Replace(chartYAML, "name: c", "name: db", 1),
		"charts/db/values.yaml": "a: 1\n b: 2\n",
	}
	for _, c := range [][2]string{
		{
			`c/templates/a.yaml:6:8
  executing "c/templates/a.yaml" at <include "h" .>:
    error calling include:
c/templates/_h.tpl:3:10
  executing "h" at <.Values.x.y>:
    nil pointer evaluating interface {}.y`,
			"c/templates/_h.tpl:3: error: the template fails: nil pointer evaluating interface {}.y",
		},
		{
			`template: c/templates/a.yaml:6:8: executing "c/templates/a.yaml" at <include "h" .>: ` +
				`error calling include: template: c/templates/_h.tpl:3:10: executing "h" at <.Values.x.y>: ` +
				`nil pointer evaluating interface {}.y`,
			"c/templates/_h.tpl:3: error: the template fails: nil pointer evaluating interface {}.y",
		},
		{
			tpl + `error calling tpl: cannot parse template "{{ if }} hunter2": missing value for if`,
			`c/templates/a.yaml:6: error: the template fails: error calling tpl: cannot parse template <hidden>: ` +
				"missing value for if",
		},
		{
			tpl + "range can't iterate over hunter2",
			"c/templates/a.yaml:6: error: the template fails: range can't iterate over <hidden>",
		},
		{
			"parse error at (c/templates/a.yaml:7): unexpected EOF",
			"c/templates/a.yaml:6: error: the template does not parse: unexpected EOF",
		},
		{
			"parse error at (c/charts/packed/templates/a.yaml:7): unexpected EOF",
			"c/Chart.yaml:1: error: the template does not parse: unexpected EOF",
		},
		{"execution error at (c/templates/b.yaml:1:60): no CRD", "it needs a cluster or a value: no CRD"},
		{"execution error at (c/templates/a.yaml:6:8): no\nway", "it needs a value: no way"},
		{
			`validation: chart.metadata.version "one" is invalid`,
			`c/Chart.yaml:3: error: Helm refuses the chart: validation: chart.metadata.version "one" is invalid`,
		},
		{
			"error unpacking subchart db in c: cannot load values.yaml: error converting YAML to JSON: yaml: line 2",
			"c/charts/db/values.yaml:2: error: this line is indented under a key that already has a value",
		},
		{
			schema + "c:\n- at '/a': 'anyOf' failed\n  - at '/a': got number, want string\n" +
				"- at '/b': validation failed\n" +
				"  - at '/b/c/1': got number, want string\n  - at '/b/d': 'hunter2' does not match pattern '^x'\n" +
				"  - at '/b': additional properties 'e' not allowed",
			`c/values.yaml:1: error: the value "a" breaks values.schema.json: 'anyOf' failed
c/values.yaml:3: error: the value "b.c.1" breaks values.schema.json: got number, want string
c/values.yaml:4: error: the value "b.d" breaks values.schema.json: it does not match pattern '^x'
c/values.yaml:5: error: the value "b" breaks values.schema.json: additional properties 'e' not allowed`,
		},
		{
			schema + "c:\n- at '/b': 'oneOf' failed, none matched\n  - at '/b': got object, want array\n" +
				"  - at '/b/d': value must be 'x'\n  - at '/b': additional properties 'c', 'e' not allowed\n" +
				"  - at '/b': 'allOf' failed\n    - at '/b/e': got number, want string",
			`c/values.yaml:5: error: the value "b.e" breaks values.schema.json: got number, want string`,
		},
		{
			schema + "c:\n- at '/b': 'oneOf' failed\n" +
				"  - at '/b/e': value must be 'x'\n  - at '/b/e': value must be 'y'",
			`c/values.yaml:5: error: the value "b.e" breaks values.schema.json: 'oneOf' failed`,
		},
		{
			schema + "c:\n- at '': additional properties 'db', 'b' not allowed\n- at '/db': got object, want string",
			"c/values.yaml:2: error: the top level of the values breaks values.schema.json: " +
				"additional properties 'b', 'db' not allowed\n" +
				`c/values.yaml:7: error: the value "db" breaks values.schema.json: got object, want string`,
		},
		{
			schema + "db:\n- a: Invalid type. Expected: string",
			`c/values.yaml:8: error: the value "db.a" breaks values.schema.json: Invalid type. Expected: string`,
		},
		{
			schema + "c:\n- at '': missing property 'z'\n- at '/blank': minLength: got 0, want 1",
			"it needs a value: the top level of the values breaks values.schema.json: missing property 'z'",
		},
		{
			schema + "c:\nit is not valid against metaschema\n- at '/a': 'anyOf' failed",
			"c/values.schema.json:1: error: Helm cannot use the schema: c: it is not valid against metaschema " +
				"- at '/a': 'anyOf' failed",
		},
	} {
		r := answered(inChart(t, chart), "", c[0])
		if got := describe(r); got != c[1] {
			t.Errorf("for\n%s\ngot\n%s\nwant\n%s", c[0], got, c[1])
		}
		for _, p := range r.Problems {
			if strings.Contains(p.Excerpt.Before+p.Excerpt.After, "hunter2") {
				t.Errorf("%s shows a value", p.Place)
			}
		}
	}
}

func TestOutputThatHelmCannotRead(t *testing.T) {
	const skipped = "{{- if .Values.x }}\nextra: 1\n{{- end }}\n"
	for rest, want := range map[string]string{
		"data:\n  a: b\n   c: d\n":     "a.yaml:10: error: the template's output is not valid YAML",
		"---\nstray text\n":            "a.yaml:9: error: the template's output has a document that is not a mapping",
		"  annotations:\n    a: [1]\n": "a.yaml:9: error: Helm cannot read the template's output",
	} {
		chart := inChart(t, files{"templates/a.yaml": configMap + skipped + rest})
		output := "---\n# Source: c/templates/a.yaml\n" + configMap + rest
		r := answered(chart, output,
			"YAML parse error on c/templates/a.yaml: into Go struct field .metadata.annotations of")
		if got := describe(r); !strings.HasPrefix(got, "c/templates/"+want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
