package helm

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"yamlsplit/internal/problem"
)

// These tests use a shell script in Helm's place. Those in e2e use Helm itself.

const (
	chartYAML = "apiVersion: v2\nname: c\nversion: 1.0.0\n"
	configMap = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n"
)

type files map[string]string

// inChart moves to a new folder, in which the chart "c" has some files.
func inChart(t *testing.T, more files) *Chart {
	t.Helper()
	t.Chdir(t.TempDir())
	write(t, "c/Chart.yaml", chartYAML)
	for name, text := range more {
		write(t, filepath.Join("c", name), text)
	}
	return Open("c")
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
		t.Fatal(err)
	}
}

func fakeHelm(t *testing.T, script string) *Renderer {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("the test needs sh")
	}
	folder := t.TempDir()
	write(t, filepath.Join(folder, "helm"), "#!/bin/sh\n"+script+"\n")
	t.Setenv("PATH", folder+":"+os.Getenv("PATH"))
	r, err := NewRenderer("1.30", 30)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func render(t *testing.T, r *Renderer, release *Release) *Rendering {
	t.Helper()
	rendering, err := r.Render(release)
	if err != nil {
		t.Fatal(err)
	}
	return rendering
}

func describe(r *Rendering) string {
	var lines []string
	for _, p := range r.Problems {
		lines = append(lines, fmt.Sprintf("%s:%d: %s: %s", filepath.ToSlash(p.File), p.Line, p.Severity, p.Message))
	}
	return strings.Join(lines, "\n") + r.NotRendered
}

func TestHelmGetsTheVersionAndNoCluster(t *testing.T) {
	chart := inChart(t, nil)
	t.Setenv("KUBECONFIG", "c/Chart.yaml")
	t.Setenv("HELM_KUBEAPISERVER", "set")
	t.Setenv("HELM_DRIVER", "sql")
	r := fakeHelm(t, `echo "$@"; test -e "$KUBECONFIG" || echo "no cluster$HELM_KUBEAPISERVER, $HELM_DRIVER"`)
	got := string(render(t, r, chart.Releases()[0]).Text)
	for _, want := range []string{"--kube-version=1.30.0 ", ",policy/v1/PodDisruptionBudget,", "no cluster, secret"} {
		if !strings.Contains(got, want) {
			t.Errorf("%q is not in %q", want, got)
		}
	}
	if strings.Contains(got, "policy/v1beta1") {
		t.Errorf("a removed API is in %q", got)
	}
}

func TestHelmThatCannotWorkIsAnError(t *testing.T) {
	for script, want := range map[string]string{
		"exec sleep 60":                                    "did not finish",
		"echo 'panic: out of luck' >&2; exit 2":            "helm failed: panic: out of luck",
		"echo 'Error: unknown flag: --values' >&2; exit 1": "helm failed: Error: unknown flag",
		"exit 3": "exit status 3",
	} {
		chart, r := inChart(t, nil), fakeHelm(t, script)
		if want == "did not finish" {
			r.timeout = 10 * time.Millisecond
		}
		if _, err := r.RenderAll(chart.Releases(), 2); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: the error is %v, want %q", script, err, want)
		}
	}
	t.Setenv("PATH", t.TempDir())
	if _, err := NewRenderer("1.30", 30); err == nil {
		t.Error("there is no error without Helm")
	}
}

func TestWhichChartsAreRenderedAndHow(t *testing.T) {
	chart := inChart(t, files{
		"ci/b-values.yaml": "", "ci/a-values.yaml": "", "ci/notes.yaml": "",
		"charts/db/Chart.yaml": chartYAML, "library/Chart.yaml": chartYAML + "type: library\n",
	})
	var titles []string
	for _, release := range chart.Releases() {
		titles = append(titles, release.Title)
	}
	want := []string{"c with its default values", "c with ci/a-values.yaml", "c with ci/b-values.yaml"}
	if !slices.Equal(titles, want) {
		t.Errorf("the releases are %q, want %q", titles, want)
	}
	if chart.IsLibrary() || !Open("c/library").IsLibrary() {
		t.Error("a library is not told from an application")
	}
	owners := map[string]string{"c/ci/a-values.yaml": "c", "c/charts/db/Chart.yaml": "c", "c/docs/a.yaml": ""}
	for file, want := range owners {
		if got := Owner(file); got != want {
			t.Errorf("the owner of %s is %q, want %q", file, got, want)
		}
	}
}

func TestOtherValuesMayCompleteTheDefaults(t *testing.T) {
	const (
		required   = "execution error at (c/templates/a.yaml:1:3): give a host"
		nilPointer = `template: c/templates/a.yaml:1:3: executing "a" at <.Values.a.b>: nil pointer`
		dependency = "found in Chart.yaml, but missing in charts/ directory: db"
		failure    = "c/templates/a.yaml:1: %s: the template fails: nil pointer"
	)
	for _, c := range []struct {
		alone, withValues string
		want              []string
	}{
		{required, "", []string{""}},
		{required, required, []string{"it needs a value: give a host"}},
		{nilPointer, "", []string{fmt.Sprintf(failure, problem.Warning), ""}},
		{nilPointer, nilPointer, slices.Repeat([]string{fmt.Sprintf(failure, problem.Error)}, 2)},
		{dependency, dependency, []string{`it lacks the dependency db; run "helm dependency build" first`}},
	} {
		chart := inChart(t, files{"ci/a-values.yaml": "a: {b: 1}\n", "templates/a.yaml": "{{ .Values.a.b }}\n"})
		r := fakeHelm(t, fmt.Sprintf(`case "$*" in *--values*) failure='%s';; *) failure='%s';; esac
			test -z "$failure" && echo --- && exit; echo "Error: $failure" >&2; exit 1`, c.withValues, c.alone))
		renderings, err := r.RenderAll(chart.Releases(), 2)
		var got []string
		for _, rendering := range renderings {
			got = append(got, describe(rendering))
		}
		if err != nil || !slices.Equal(got, c.want) {
			t.Errorf("got %q and %v, want %q", got, err, c.want)
		}
	}
}

func archive(name, text string) string {
	var b bytes.Buffer
	zipped := gzip.NewWriter(&b)
	w := tar.NewWriter(zipped)
	_ = w.WriteHeader(&tar.Header{Name: name, Size: int64(len(text))})
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	_ = zipped.Close()
	return b.String()
}

func TestHelmIsKeptFromDownloadingSchemas(t *testing.T) {
	const remote = `{"properties": {"a": {"$ref": "http://127.0.0.1:1/a.json"}}}`
	const local = `{"$schema": "http://json-schema.org/draft-07/schema#", "$ref": "#/a", "a": {"title": "http://a"}}`
	packed := archive("db/values.schema.json", remote)
	for _, c := range []struct {
		name, text string
		isSkipped  bool
	}{
		{"values.schema.json", local, false},
		{"values.schema.json", remote, true},
		{"values.schema.json", `{"$schema": "http://127.0.0.1:1/draft"}`, true},
		{"charts/db/values.schema.json", remote, true},
		{"charts/db.tgz", archive("db/values.schema.json", local), false},
		{"charts/db.tgz", packed, true},
		{"charts/app.tgz", archive("app/charts/db.tgz", packed), true},
	} {
		got := render(t, fakeHelm(t, `echo "$@"`), inChart(t, files{c.name: c.text}).Releases()[0])
		if got.SchemaSkipped != c.isSkipped || bytes.Contains(got.Text, []byte(skipSchema)) != c.isSkipped {
			t.Errorf("%s: the schema is skipped: %t, want %t", c.name, got.SchemaSkipped, c.isSkipped)
		}
	}
}
