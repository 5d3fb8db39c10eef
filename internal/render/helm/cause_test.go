package helm

import (
	"fmt"
	"strings"
	"testing"

	"yamlsplit/internal/problem"
	"yamlsplit/internal/render"
	"yamlsplit/internal/repo"
)

// pulledRelease returns a release of a chart with one template. Its values begin on line 2, below the chart's name.
func pulledRelease(t *testing.T, template, values string) *Release {
	t.Helper()
	chart := Open(repo.Apart(inChart(t, files{"templates/a.yaml": template}).Folder))
	name := render.Parse("release.yaml", []byte("chart: c"), asHelm).First().Get("chart")
	reading := asHelm
	reading.LinesAbove = 1
	release := &Release{Chart: chart, At: name, ChartAt: name}
	release.Add(TreeValues(render.Parse("release.yaml", []byte(values), reading).First()))
	return release
}

func TestAFieldIsLedToItsValue(t *testing.T) {
	const template = "kind: Pod\nport: {{ .Values.port }}\nimage: web:{{ .Values.image.tag }}\n" +
		"limits:\n  {{- toYaml .Values.limits | nindent 2 }}\nname: {{ .Release.Name }}\n"
	const output = "kind: Pod\nport: 1\nimage: web:stable\nlimits:\n  cpu: 1\nname: demo\n"
	release := pulledRelease(t, template, "port: 1\nlimits:\n  cpu: 1\nimage:\n  tag: stable\nkind: Pod\nother: 1\n")
	r := rendered(t, fakeHelm(t, "echo '---\n# Source: c/templates/a.yaml\n"+output+"'"), release)
	var got []int
	for i, line := range strings.Split(strings.TrimSpace(output), "\n") {
		p := &problem.Problem{Place: problem.Place{File: r.Output.Name, Line: i + 3, Column: len(line) - 1}}
		if strings.HasSuffix(line, "1") {
			p.Column++
		}
		r.outputs.Locate(p)
		got = append(got, p.Line)
	}
	if want := "[1 2 6 1 4 1]"; fmt.Sprint(got) != want {
		t.Errorf("the lines are %v, want %s", got, want)
	}
}

func TestAFailureIsLedToTheValueWithoutWhichItGoes(t *testing.T) {
	const values = "name: a\nservice:\n  port: 1\n  type: wrong\nroute:\n  host: a\n"
	const fail = "execution error at (c/templates/a.yaml:1:3): "
	for _, c := range []struct {
		failsIf, failure, want string
	}{
		{`grep -q wrong $f`, fail + "no", "5 correct the values"},
		{`grep -q wrong $f || ! grep -q service $f`, fail + `no type "wrong"`, "5 correct the values"},
		{`grep -q service $f`, fail + "no", "3 correct the values"},
		{"true", fail + "no", "1 correct the values"},
		{"true", "chart requires kubeVersion: <1.20", "1 take another version"},
	} {
		helm := fakeHelm(t, `for last; do :; done; f=$last/../0.yaml
			if `+c.failsIf+`; then echo 'Error: `+c.failure+`' >&2; exit 1; fi`)
		p := rendered(t, helm, pulledRelease(t, "{{ fail }}", values)).Problems[0]
		if got := fmt.Sprint(p.Line, " ", p.Hint); p.File != "release.yaml" || !strings.HasPrefix(got, c.want) {
			t.Errorf("if %s: got %s:%s, want %s", c.failsIf, p.File, got, c.want)
		}
	}
}

func TestAKeyAnItemAndAParameterAreLedToTheirValues(t *testing.T) {
	const template = "spec:\n  {{- toYaml .Values.spec | nindent 2 }}\nhost: {{ .Values.route.host }}\n"
	const output = "spec:\n  replcas: 12345\n  args:\n  - verbose\nhost: example.org\n"
	release := pulledRelease(t, template, "spec:\n  args: [quiet, verbose]\n  replcas: 12345\n")
	host := render.Parse("app.yaml", []byte("value: example.org"), asHelm).First().Get("value")
	release.Parameters = []Parameter{{Flag: "--set", Name: "route.host", Value: host.Text(), At: host}}
	r := rendered(t, fakeHelm(t, "echo '---\n# Source: c/templates/a.yaml\n"+output+"'"), release)
	for at, want := range map[[2]int]string{
		{4, 3}: "release.yaml:4:3", {4, 12}: "release.yaml:4:12", {6, 5}: "release.yaml:3:17", {7, 7}: "app.yaml:1:8",
	} {
		p := &problem.Problem{Place: problem.Place{File: r.Output.Name, Line: at[0], Column: at[1]}}
		r.outputs.Locate(p)
		if got := fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column); got != want {
			t.Errorf("%v leads to %s, want %s", at, got, want)
		}
	}
}

func TestAPulledChartIsGivenTheAPIThatItDemands(t *testing.T) {
	const template = `{{ if not (.Capabilities.APIVersions.Has "example.org/v1") }}{{ fail "no CRD" }}{{ end }}`
	helm := fakeHelm(t, `case "$*" in *example.org/v1*) exit ;; esac
		echo 'Error: execution error at (c/templates/a.yaml:1:3): no CRD' >&2; exit 1`)
	if r := rendered(t, helm, pulledRelease(t, template, "a: 1")); r.Output == nil {
		t.Errorf("it was not rendered: %s", describe(r))
	}
}
