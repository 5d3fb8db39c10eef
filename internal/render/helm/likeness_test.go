package helm

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"yamlsplit/internal/document"
	"yamlsplit/internal/render"
)

func parsed(text string) document.Node { return render.Parse("a", []byte(text), asHelm).First() }

// linesOf reads a template that may include "inner", "outer" and "loop".
func linesOf(t *testing.T, template string) []*templateLine {
	const helpers = `{{ define "inner" }}
inner: a
{{ .plain }}
{{ .indented | indent 2 }}
{{ .followed }}: a
{{ end }}{{ define "outer" }}{{ template "inner" . }}{{ end }}{{ define "loop" }}
loop: {{ include "loop" . }}{{ end }}`
	chart := inChart(t, files{"templates/a.yaml": template, "templates/_h.tpl": helpers})
	return readTemplates(chart).expand(filepath.Join(chart.Folder, "templates", "a.yaml"))
}

func TestWhatIsReadOfATemplatesLines(t *testing.T) {
	const inner = "inner: a||0 ||2 |: a|0 "
	for template, want := range map[string]string{
		"  a: {{ .a }}b{{ .c }}\n\n c: {{ .a }}d": "a:||2 c:|d|1 ",
		"{{ .a | nindent 4 }}\n{{ trunc 4 .a }}":  "||4 ||0 ",
		"a: {{ .a | nindent 4 }}":                 "a:||0 ",
		`{{ $a := 1 }}{{ printf "inner" }}`:       "||0 ",
		`{{ include .name "inner" }}`:             "||0 ",
		`{{ indent 3 (include "inner" .) }}`:      "||3 " + inner + "||3 ",
		`{{ template "outer" . }}`:                "||0 " + inner + "||0 ||0 ",
		`{{ include "loop" . }}`:                  "||0 " + strings.Repeat("loop:||0 ", 15) + "||0 ",
	} {
		var got string
		for _, line := range linesOf(t, template) {
			got += fmt.Sprintf("%s|%s|%d ", line.start, line.rest, line.indent)
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", template, got, want)
		}
	}
}

func TestHowWellALineOfATemplateExplainsOneOfTheOutput(t *testing.T) {
	const rendered = "  size: 1Gi"
	templates := []string{ // each explains it better than the next
		"  size: 1Gi", "  size: {{ .a }}Gi", "  size: {{ .a }}", "size: {{ .a }}Gi", "size: {{ .a }}", "s{{ .a }}",
		"{{ .a }}Gi", "{{ .a | indent 2 }}", "{{ .a }}", "other: {{ .a }}", "{{ .a | indent 4 }}",
	}
	score := func(template string) int {
		return linesOf(t, template)[0].score(strings.TrimSpace(rendered), indentOf(rendered))
	}
	for i, template := range templates[1:] {
		if score(templates[i]) < score(template) || i > 0 && score(templates[i]) == score(template) {
			t.Errorf("%q has %d, and %q has %d", templates[i], score(templates[i]), template, score(template))
		}
	}
	if score("size: 1") != score("other: {{ .a }}") || score("other: a") != score("{{ .a | indent 4 }}") {
		t.Error("a line without an action may only be added to")
	}
}

func TestOfLinesThatAreAlikeTheNearestInOrderIsMeant(t *testing.T) {
	const x, y = "x: {{ .a }}\n", "y: {{ .a }}\n"
	for _, c := range []struct{ template, output, want string }{
		{x + x + x, "x: 1\nx: 1\nx: 1\n", "1 1 1"},
		{"a: 1\n" + y + "b: 1\n" + y, "b: 1\ny: 1\n", "3 4"},
		{"a: 1\n" + y + "b: 1\nc: 1\n" + y, "b: 1\n\ny: 1\n", "3 3 5"},
		{y + "a: 1\n---\n" + y + "b: 1\n", "b: 1\ny: 1\n", "5 4"},
		{"a: 1\nb: {{ .b }}\n---\n" + y, "a: 1\nb: 1\ny: 1\n", "1 2 2"},
		{"a: 1\n\nb: 1\n", "\na: 1\n\nb: 1\nb: 1\n", "1 1 1 3 3"},
	} {
		chart := inChart(t, files{"templates/a.yaml": c.template})
		if got := strings.Join(locate(chart, "c/templates/a.yaml", c.output), " "); got != c.want {
			t.Errorf("%q: the lines are %s, want %s", c.template, got, c.want)
		}
	}
}

func TestWhichValueIsTakenForTheCauseOfAField(t *testing.T) {
	for _, c := range []struct {
		built, values, mentioned string
		isKey                    bool
		want                     string
	}{
		{"abcd", "{x: abcd}", "", false, "x"}, {"abc", "{x: abc}", "", false, ""},
		{"abc", "{b: abc}", "", false, "b"}, {"abc", "{x: abc}", "x", false, "x"},
		{"abcd", "{x: abcd, z: abcd}", "", false, "z"}, {"abcd", "{x: abcd, z: abcd}", "x", false, "x"},
		{"abc", "{a: {b: abc}, b: abc}", "", false, "b below a"},
		{"abcd", "{x: abc}", "", false, "x"}, {"abcd", "{x: ab}", "", false, "x"}, {"abcde", "{x: ab}", "", false, ""},
		{"abcde", "{b: ab}", "", false, "b"}, {"abcde", "{b: a}", "", false, ""}, {"abcde", "{b: xy}", "", false, ""},
		{"[c]", "{x: [c]}", "", false, "x"}, {"[]", "{x: []}", "", false, ""},
		{"{c: d}", "{b: {e: f}}", "", true, "b"}, {"{c: d}", "{b: {e: f}}", "", false, ""},
		{"{c: d}", "{b: [e]}", "", true, ""}, {"{c: d}", "{x: {e: f}}", "x", true, ""},
	} {
		root, values := parsed("a: {b: "+c.built+"}"), parsed(c.values)
		m := matcher{mentioned: strings.Fields(c.mentioned)}
		m.Field = render.Field{Root: root, Path: render.PathTo(root, root.Get("a", "b")), IsKey: c.isKey}
		var got string
		if m.visit(values, nil); m.score >= enough {
			var keys []string
			for _, hop := range slices.Backward(render.PathTo(values, m.best)) {
				keys = append(keys, hop.Key)
			}
			got = strings.Join(keys, " below ")
		}
		if got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestALineMentionsItsOwnWordsAndThoseOfTwoLinesAbove(t *testing.T) {
	lines := linesOf(t, "far: 1\n{{ with .Values.a }}\nb:\n  c: {{ (index . \"d\")|e }}\nlater: 1\n{{ end }}")
	if got := fmt.Sprint(valuesMentioned(lines[2]), valuesMentioned(nil)); got != "[with Values a b: c: index d e] []" {
		t.Error(got)
	}
}

func TestWhichAlternativeOfASchemaAValueIsNearestTo(t *testing.T) {
	const wrongType, constant = "/a': got string, want object", "/a/type': value must be 'x'"
	for want, alternatives := range map[string][]string{
		"[a] 'anyOf' failed":              {wrongType, wrongType},
		"[a b] got string, want b":        {wrongType, constant, "/a/b': got string, want b"},
		"[a type] value must be 'x'":      {constant, "/a': missing properties 'b', 'c', 'd', 'e'"},
		"[a] missing properties 'b', 'c'": {constant, "/a': missing properties 'b', 'c'"},
		"[a b] 'anyOf' failed":            {"/a/b/c': too long", "/a/b': too long", "/a/b/d': too long"},
	} {
		lines := []string{"db:", "c:", "- not a violation", "- at '/a': 'anyOf' failed"}
		for _, line := range alternatives {
			lines = append(lines, "  - at '"+line)
		}
		var got string
		for _, v := range parseViolations(lines, "c") {
			for _, cause := range v.causes() {
				got += fmt.Sprint(cause.path, " ", cause.reason)
			}
		}
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
