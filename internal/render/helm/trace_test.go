package helm

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"yamlsplit/internal/problem"
)

// locate returns the template's file and line for each line of one document of its output.
func locate(chart *Chart, name, output string) (places []string) {
	r := answered(chart, "---\n# Source: "+name+"\n"+output, "")
	for i := range strings.Count(output, "\n") {
		p := &problem.Problem{Place: problem.Place{File: r.Output.Name, Line: i + 3, Column: 1}}
		r.outputs.Locate(p)
		places = append(places, strings.TrimPrefix(filepath.Base(p.File), "a.yaml")+strconv.Itoa(p.Line))
	}
	return places
}

func TestLinesAreLedToTheirTemplates(t *testing.T) {
	const helpers = "{{- define \"labels\" -}}\napp: {{ .Chart.Name }}\ntier: web\n{{- end }}\n"
	for _, c := range []struct{ name, template, output, want string }{
		{"if", "a: 1\n{{- if .x }}\nb: 2\n{{- else }}\nb: 3\n{{- end }}\nc: {{ .c }}\n", "a: 1\nb: 3\nc: 4\n", "1 5 7"},
		{
			"range", "ports:\n{{- range .p }}\n- name: {{ .n }}\n  port: {{ .p }}\n{{- end }}\n",
			"ports:\n- name: a\n  port: 1\n- name: b\n  port: 2\n", "1 3 4 3 4",
		},
		{
			"toYaml", "resources:\n  {{- toYaml .r | nindent 2 }}\nname: a\n",
			"resources:\n  limits:\n    cpu: 1\nname: a\n", "1 2 2 3",
		},
		{
			"include", "labels:\n  {{- include \"labels\" . | nindent 2 }}\nspec: {}\n",
			"labels:\n  app: c\n  tier: web\nspec: {}\n", "1 _h.tpl2 _h.tpl3 3",
		},
		{
			"documents", "v: 1\nkind: {{ .k }}\nrules: []\nverbs: []\n---\nv: 1\nkind: ClusterRoleBinding\n",
			"v: 1\nkind: ClusterRole\nrules: []\nverbs: []\n", "1 2 3 4",
		},
		{
			"the text after an action",
			"{{- if .a }}\nsize: {{ .n }}Mi\n{{- else if .b }}\nsize: {{ .n }}Gi\n" +
				"{{- else }}\nsize: {{ .n }}Ti\n{{- end }}\n",
			"size: 1Gi\n", "4",
		},
		{"CRLF", "{{/* a */}}\r\na: 1\r\nb: {{ .b }}\r\n", "a: 1\r\nb: 2\r\n", "2 3"},
	} {
		chart := inChart(t, files{"templates/a.yaml": c.template, "templates/_h.tpl": helpers})
		if got := strings.Join(locate(chart, "c/templates/a.yaml", c.output), " "); got != c.want {
			t.Errorf("%s: the lines are %s, want %s", c.name, got, c.want)
		}
	}
}

func TestLongTemplateThatRepeatsItself(t *testing.T) {
	const repeated = "a:\n  type: string\n"
	body := strings.Repeat(repeated, 150) + "b: VALUE\n" + strings.Repeat(repeated, 500)
	template := "{{- if .crds }}\nname: a\n" + strings.Replace(body, "VALUE", "{{ .b }}", 1) + "{{- end }}\n"
	chart := inChart(t, files{"templates/a.yaml": template})
	for i, got := range locate(chart, "c/templates/a.yaml", "name: a\n"+body) {
		if got != strconv.Itoa(i+2) {
			t.Fatalf("line %d is led to %s", i+1, got)
		}
	}
}

func TestLinesOfSubcharts(t *testing.T) {
	chart := inChart(t, files{
		"Chart.yaml":                  chartYAML + "dependencies:\n- name: packed\n- {name: db, alias: cache}\n",
		"charts/any/Chart.yaml":       "name: db\n",
		"charts/any/templates/b.yaml": "{{/* a */}}\na: 1\n",
	})
	for name, want := range map[string]string{"cache": "b.yaml2", "packed": "Chart.yaml5"} {
		if got := locate(chart, "c/charts/"+name+"/templates/b.yaml", "a: 1\n")[0]; got != want {
			t.Errorf("%s is led to %s, want %s", name, got, want)
		}
	}
}

// In quadratic time this would take a minute.
func TestVeryLongTemplateWithAPartThatIsOff(t *testing.T) {
	const count, skipped = 20_000, 3000
	var template, output strings.Builder
	for i := range count {
		fmt.Fprintf(&template, "key%d: {{ .v }}\n", i)
		if i < count/2 || i >= count/2+skipped {
			fmt.Fprintf(&output, "key%d: v\n", i)
		}
	}
	r := answered(inChart(t, files{"templates/a.yaml": template.String()}),
		"---\n# Source: c/templates/a.yaml\n"+output.String(), "")
	if got := r.outputs.Place(problem.Place{File: r.Output.Name, Line: 2 + count - skipped}); got.Line != count {
		t.Errorf("the last line is led to %d", got.Line)
	}
}
