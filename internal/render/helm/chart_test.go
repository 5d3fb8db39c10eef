package helm

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"yamlsplit/internal/document"
)

func TestWhichChartAFileIsPartOf(t *testing.T) {
	chart := inChart(t, files{
		"ci/a.yaml": "", "crds/a.yaml": "", "files/a.yaml": "", "charts/db/Chart.yaml": chartYAML,
		"charts/db/ci/Chart.yaml": chartYAML, "examples/db/Chart.yaml": chartYAML,
	})
	for name, want := range map[string]string{
		"values.yaml": "c", "ci/a.yaml": "c", "crds/a.yaml": "c", "files/a.yaml": ".", "charts/db/Chart.yaml": "c",
		"charts/db/ci/Chart.yaml": "ci", "examples/db/Chart.yaml": "db",
	} {
		if got := filepath.Base(Owner(chart.tree, filepath.Join(chart.Folder, name))); got != want {
			t.Errorf("%s is part of %s, want %s", name, got, want)
		}
	}
}

func TestWhichDependenciesAreLocalCharts(t *testing.T) {
	chart := inChart(t, files{
		"Chart.yaml": chartYAML + `dependencies:
  - {name: db, repository: "file://../db"}
  - {name: db, alias: cache, repository: "file://../other"}
  - {name: remote, repository: ../db}
  - {name: ../odd, repository: "file://../db"}
  - {name: packed, repository: "file://../db"}
  - {name: notes, repository: "file://../notes"}
`,
		"charts/packed-1.0.0.tgz": "", "charts/notes.d/a.txt": "", "../db/Chart.yaml": "name: db",
		"../other/Chart.yaml": "name: other", "../notes/a.txt": "",
	})
	var folders []string
	for _, folder := range chart.Folders() {
		folders = append(folders, filepath.Base(folder))
	}
	got := fmt.Sprint(slices.Collect(maps.Keys(maps.Collect(chart.localCharts()))), folders,
		chart.subchart("cache").Name(), chart.subchart("packed") == nil)
	if got != "[db] [c c db]dbtrue" {
		t.Error(got)
	}
}

func TestWhichTemplatesLeaveAValueBlank(t *testing.T) {
	for template, want := range map[string]bool{
		"clue: {{ .Values.a.blank }}": true, "clue: {{ .Values.a.set }} {{- $.Values.a.none | quote -}}": true,
		"clue: {{ .Values.a.set }}": false, "clue: {{ .Values.a.absent }}": false,
		"other: {{ .Values.a.blank }}":            false,
		"clue: {{ .Values.a.blank | default 1 }}": false, "clue: {{ .Values.a }}": false,
	} {
		chart := inChart(t, files{
			"values.yaml": "a: {blank: '', none: {}, set: a}", "templates/a.yaml": template,
			"files/a.txt": "clue: {{ .Values.a.blank }}",
		})
		clues := []string{"clue"}
		if chart.LeavesBlank(clues) != want || chart.MayWrite(clues) != strings.HasPrefix(template, "clue") {
			t.Errorf("%s: want %t", template, want)
		}
	}
}

func TestWhichValuesATemplateReads(t *testing.T) {
	const deep = 32
	for template, want := range map[string]string{
		`{{ define "a" }}{{ end }}{{ block "b" . }}{{ end }}{{ include "a" . }}{{ template "b" }}`: "a b c",
		`{{ template "packed" }}`: "",
		`{{ end }}{{ with .Values.a }}{{ range .b }}{{ end }}{{ .c }}{{ end }}`:        "d b c",
		`{{ with .Values.a }}{{ $x.b }}{{ (f).c }}{{ .d }}{{ end }}{{ .b }}`:           "b c b c",
		strings.Repeat("{{ if 1 }}", deep-1) + "{{ with .Values.a }}{{ .b }}{{ end }}": "c d b c",
		strings.Repeat("{{ if 1 }}", deep) + "{{ with .Values.a }}{{ .b }}{{ end }}":   "b c",
	} {
		chart, values := inChart(t, files{"templates/a.yaml": template}), "{a: {b: 1, c: 1, d: 1}, b: 1, c: 1}"
		var keys []string
		for _, p := range unreadIn(parsed(values), document.Node{}, chart.readPaths(), &valueTree{}) {
			keys = append(keys, values[p.Column-1:p.Column])
		}
		if got := strings.Join(keys, " "); got != want {
			t.Errorf("%s: the unread keys are %q, want %q", template, got, want)
		}
	}
}

func TestAMisspeltReadIsFoundBelowKeysThatAreSet(t *testing.T) {
	chart := inChart(t, files{
		"values.yaml": "image: {tag: a}", "files/a.txt": "{{ .Values.imgae }}",
		"templates/a.yaml": "a: {{ f .Values.image.port .Values.image.prot .Values.unset.imgae }}",
	})
	found := chart.misspeltReads([]document.Node{parsed("image: {port: 1}")})
	if len(found) != 1 || found[0].Column != 28 || found[0].Hint != `did you mean "port"?` {
		t.Error(found)
	}
}

func TestAPathOfValuesLeadsThroughLists(t *testing.T) {
	root := parsed("{a: [b, c], 0: d}")
	for path, want := range map[string]string{
		"a 0": "b 2", "a 1": "c 2", "a 2": " 1", "a -1": " 1", "a b": " 1", "0": "d 1",
	} {
		if n, steps := follow(root, strings.Fields(path)); fmt.Sprint(n.Text(), " ", steps) != want {
			t.Errorf("%s: got %s after %d", path, n.Text(), steps)
		}
	}
}

func TestHelmsWordsKeepOnlyTheValuesThatTheChartHasToo(t *testing.T) {
	chart := inChart(t, files{
		"values.yaml":      "{a: in-schema, b: in-template, c: private-one, password: Hunter_2000-x}",
		"templates/a.yaml": "# in-template Hunter_2000-x", valuesSchema: `{"enum": ["in-schema"]}`,
	})
	const said = "in-schema in-template private-one HUNTER_2000 Hunter_2000-x"
	r := &Rendering{Release: chart.Defaults()}
	r.failure = said
	if got := r.fromHelm(said); got != "in-schema in-template <hidden> <hidden> <hidden>" {
		t.Error(got)
	}
}
