package main

import (
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/txtar"

	"yamlsplit/internal/testkit"
)

// TestRepositories checks each tree in testdata/repositories. A line that should have a finding says so in
// a comment, such as "# error: field-type". The files are then named one by one, which must give the same findings.
func TestRepositories(t *testing.T) {
	archives, _ := filepath.Glob(filepath.Join(testkit.Root(), "testdata", "repositories", "*.txtar"))
	if len(archives) == 0 {
		t.Fatal("there are no trees")
	}
	saves := map[string]func(string) string{
		"plain":   func(text string) string { return text },
		"Windows": func(text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") },
	}
	for _, archive := range archives {
		for style, save := range saves {
			t.Run(filepath.Base(archive)+"/"+style, func(t *testing.T) {
				files := map[string]string{".git/HEAD": ""}
				for _, file := range txtar.Parse(testkit.Read(t, archive)).Files {
					files[file.Name] = save(string(file.Data))
				}
				t.Chdir(t.TempDir())
				writeFiles(t, files)
				checkRepository(t, files)
			})
		}
	}
}

func checkRepository(t *testing.T, files map[string]string) {
	marker := regexp.MustCompile(`# (error|warning): ([a-z0-9-]+)`)
	var want, alone []string
	for _, name := range slices.Sorted(maps.Keys(files)) {
		for i, line := range strings.Split(files[name], "\n") {
			for _, m := range marker.FindAllStringSubmatch(line, -1) {
				want = append(want, fmt.Sprintf("%s:%d %s %s", name, i+1, m[1], m[2]))
			}
		}
		if filepath.Ext(name) == ".yaml" && !testing.Short() {
			alone = append(alone, placesFound(t, "--allow-empty", name)...)
		}
	}
	slices.Sort(alone) // a build is reported for each file that it reads
	alone = slices.Compact(alone)
	runs := map[string][]string{"in a walk": placesFound(t, "-r", "."), "one by one": alone}
	if testing.Short() { // each run starts workers, which is slow under the race detector
		delete(runs, "one by one")
	}
	for how, got := range runs {
		if extra, lacking := without(got, want), without(want, got); len(extra)+len(lacking) > 0 {
			t.Errorf("%s, these are too many:\n%s\nand these are missing:\n%s",
				how, strings.Join(extra, "\n"), strings.Join(lacking, "\n"))
		}
	}
}

// without takes each of some lines away from others, once.
func without(lines, some []string) []string {
	lines = slices.Clone(lines)
	for _, line := range some {
		if i := slices.Index(lines, line); i >= 0 {
			lines = slices.Delete(lines, i, i+1)
		}
	}
	return lines
}

func placesFound(t *testing.T, args ...string) (places []string) {
	t.Helper()
	got := invoke("", append([]string{"check", "--format", "json"}, args...)...)
	if got.code > exitInput {
		t.Fatalf("%v: %s", args, got.stderr)
	}
	type place struct {
		File, Severity, Rule string
		Line                 int
	}
	for _, p := range testkit.Lines[place](t, []byte(got.stdout)) {
		places = append(places, fmt.Sprintf("%s:%d %s %s", filepath.ToSlash(p.File), p.Line, p.Severity, p.Rule))
	}
	return places
}

func TestGitLabFingerprintsAreDistinctAndSurviveAMove(t *testing.T) {
	const twice = "a: 1\na: 1\n---\nb: 1\nb: 1\n---\n- {c: 1, c: 1}\n- {c: 1, c: 1}\n"
	fingerprint := regexp.MustCompile(`"fingerprint": "([0-9a-f]+)"`)
	prints := fingerprint.FindAllString(invoke(twice, "check", "--format", "gitlab").stdout, -1)
	if distinct := slices.Compact(slices.Sorted(slices.Values(prints))); len(distinct) != 4 {
		t.Errorf("got %q", prints)
	}
	const object = "{apiVersion: v1, kind: Namespace, metadata: {name: A}}\n"
	before := fingerprint.FindString(invoke(object, "check", "--format", "gitlab").stdout)
	after := fingerprint.FindString(invoke("\n\n"+object, "check", "--format", "gitlab").stdout)
	if before == "" || before != after {
		t.Errorf("%s became %s", before, after)
	}
}

func TestALongNameIsNotRepeatedInEveryFinding(t *testing.T) {
	long := strings.Repeat("é", 50_000)
	input := "# Source: " + long + "\napiVersion: v1\nkind: Pod\nmetadata: {name: " + long + "}\n" +
		"spec: {containers: [" + strings.Repeat("1,", 100) + "]}\n"
	for _, format := range []string{"text", "json", "github", "gitlab", "sarif"} {
		got := invoke(input, "check", "--format", format)
		if got.code != exitInput || len(got.stdout) > 2*len(input) || !utf8.ValidString(got.stdout) {
			t.Errorf("%s: exit %d, %d bytes from %d", format, got.code, len(got.stdout), len(input))
		}
	}
}
