package helm

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"yamlsplit/internal/discover"
	"yamlsplit/internal/render"
	"yamlsplit/internal/repo"
	"yamlsplit/internal/worker"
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
	return open("c")
}

func open(folder string) *Chart {
	folder, _ = filepath.Abs(folder)
	folder, _ = filepath.EvalSymlinks(folder)
	return Open(repo.New(&discover.Finder{}, nil), folder)
}

// answered returns a rendering of a chart's defaults, as if Helm had given an answer.
func answered(chart *Chart, text, failure string) *Rendering {
	r := &Rendering{Release: chart.Defaults(), outputs: &render.Outputs{Shown: chart.tree.Shown}}
	r.answer = answer{[]byte(text), failure}
	r.finish()
	return r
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
	program, err := FindProgram("1.30", 30)
	if err != nil {
		t.Fatal(err)
	}
	pool := worker.NewPool(t.Context())
	t.Cleanup(pool.Close)
	return &Renderer{Program: program, Pool: pool, Outputs: &render.Outputs{Shown: filepath.Base}}
}

func rendered(t *testing.T, r *Renderer, release *Release) *Rendering {
	t.Helper()
	rendering := r.Start(release)
	if err := rendering.Finish(); err != nil {
		t.Fatal(err)
	}
	return rendering
}

func describe(r *Rendering) string {
	var lines []string
	for _, p := range r.Problems {
		r.outputs.Locate(p)
		file := filepath.ToSlash(r.Chart.tree.Shown(p.File))
		lines = append(lines, fmt.Sprintf("%s:%d: %s: %s", file, p.Line, p.Severity, p.Redacted().Message))
	}
	for _, item := range r.Unchecked {
		lines = append(lines, item.Detail)
	}
	return strings.Join(lines, "\n")
}

func TestHelmGetsTheVersionAndNoCluster(t *testing.T) {
	chart := inChart(t, nil)
	t.Setenv("KUBECONFIG", "c/Chart.yaml")
	t.Setenv("HELM_KUBEAPISERVER", "set")
	t.Setenv("HELM_DRIVER", "sql")
	r := fakeHelm(t, `echo "$@"; test -e "$KUBECONFIG" || echo "no cluster$HELM_KUBEAPISERVER, $HELM_DRIVER"`)
	got := string(rendered(t, r, chart.Defaults()).text)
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
			r.Program.timeout = 10 * time.Millisecond
		}
		if err := r.Start(chart.Defaults()).Finish(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: the error is %v, want %q", script, err, want)
		}
	}
	t.Setenv("PATH", t.TempDir())
	if _, err := FindProgram("1.30", 30); err == nil {
		t.Error("there is no error without Helm")
	}
}

func TestWhichChartsAreRenderedAndHow(t *testing.T) {
	chart := inChart(t, files{
		"ci/b-values.yaml": "", "ci/a-values.yaml": "", "ci/notes.yaml": "",
		"charts/db/Chart.yaml": chartYAML, "library/Chart.yaml": chartYAML + "type: library\n",
	})
	var titles []string
	for _, release := range append([]*Release{chart.Defaults()}, chart.Tests()...) {
		titles = append(titles, release.Title)
	}
	want := []string{"c with its default values", "c with ci/a-values.yaml", "c with ci/b-values.yaml"}
	if !slices.Equal(titles, want) {
		t.Errorf("the releases are %q, want %q", titles, want)
	}
	if chart.IsLibrary() || !open("c/library").IsLibrary() {
		t.Error("a library is not told from an application")
	}
	owners := map[string]string{"c/ci/a-values.yaml": "c", "c/charts/db/Chart.yaml": "c", "c/docs/a.yaml": ""}
	for file, want := range owners {
		if got := Owner(chart.tree, file); got != want {
			t.Errorf("the owner of %s is %q, want %q", file, got, want)
		}
	}
}

func TestOneTimeoutEndsTheOtherRenderings(t *testing.T) {
	chart, r := inChart(t, nil), fakeHelm(t, "echo >>"+filepath.Join(t.TempDir(), "..", "started")+"; exec sleep 60")
	r.Program.timeout = 50 * time.Millisecond
	var all []*Rendering
	for i := range 200 {
		all = append(all, r.Start(&Release{Chart: chart, Name: fmt.Sprint("r", i)}))
	}
	for _, each := range all {
		if err := each.Finish(); err == nil || !strings.Contains(err.Error(), "did not finish") {
			t.Fatalf("the error is %v", err)
		}
	}
	if started, _ := os.ReadFile(filepath.Join(t.TempDir(), "..", "started")); len(started) > 16 {
		t.Errorf("Helm was started %d times", len(started))
	}
}

func TestHelmGetsACopyWithTheLocalDependenciesAndNothingPrivate(t *testing.T) {
	chart := inChart(t, files{
		"Chart.yaml":       chartYAML + "dependencies: [{name: db, repository: 'file://../db'}]\n",
		"../db/Chart.yaml": chartYAML,
		"../.gitignore":    "*.key\n*.tgz\n", "age.key": "", "charts/fetched-1.0.0.tgz": "", "files/.git/config": "",
		"files/a": "",
	})
	r := fakeHelm(t, `for last; do :; done; cd "$last"; find . -type f | sort`)
	const want = "./Chart.yaml ./charts/db/Chart.yaml ./charts/fetched-1.0.0.tgz ./files/a"
	if got := strings.Fields(string(rendered(t, r, chart.Defaults()).text)); strings.Join(got, " ") != want {
		t.Errorf("the copy has %q", got)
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
		got := rendered(t, fakeHelm(t, `echo "$@"`), inChart(t, files{c.name: c.text}).Defaults())
		if len(got.Unchecked) > 0 != c.isSkipped || bytes.Contains(got.text, []byte(skipSchema)) != c.isSkipped {
			t.Errorf("%s: %v is not checked, and the schema should be skipped: %t", c.name, got.Unchecked, c.isSkipped)
		}
	}
}

func TestALinkDoesNotBringAPrivateFileIntoTheCopy(t *testing.T) {
	chart := inChart(t, files{"../.gitignore": "*.key\n", "age.key": "", "a": ""})
	r := fakeHelm(t, `for last; do :; done; ls "$last"`)
	if err := errors.Join(os.Symlink("age.key", "c/private"), os.Symlink("a", "c/public")); err != nil {
		t.Fatal(err)
	}
	got := strings.Fields(string(rendered(t, r, open(chart.Folder).Defaults()).text))
	if slices.Sort(got); strings.Join(got, " ") != "Chart.yaml a public" {
		t.Errorf("the copy has %q", got)
	}
}

func TestALocalDependencyOutsideTheRepositoryIsNotCopied(t *testing.T) {
	inChart(t, files{
		"Chart.yaml": chartYAML + "dependencies: [{name: db, repository: 'file://../db'}]\n",
		".git/HEAD":  "", "../db/Chart.yaml": chartYAML,
	})
	t.Chdir("c")
	r := rendered(t, fakeHelm(t, "echo a: b"), open(".").Defaults())
	if r.Output != nil || describe(r) != "its chart is not given to Helm" {
		t.Errorf("the output is %q, with %q", r.text, describe(r))
	}
}
