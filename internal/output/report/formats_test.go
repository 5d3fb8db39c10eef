package report

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"yamlsplit/internal/problem"
	"yamlsplit/internal/unchecked"
)

func finding(file string, line int, severity problem.Severity, message string) *problem.Problem {
	place := problem.Place{File: file, Line: line}
	return &problem.Problem{Place: place, Severity: severity, Rule: "r", Message: message}
}

func TestJUnit(t *testing.T) {
	const awkward = "]]></failure>&\x1b\"\xff"
	wrong, unwise := finding("<a>.yaml", 3, problem.Error, awkward), finding("<a>.yaml", 4, problem.Warning, "w")
	for _, c := range []struct {
		findings        []*problem.Problem
		strict          bool
		tests, failures int
	}{
		{nil, false, 2, 0},
		{[]*problem.Problem{unwise}, false, 3, 0},
		{[]*problem.Problem{wrong, unwise}, false, 3, 1},
		{[]*problem.Problem{wrong, unwise}, true, 3, 2},
	} {
		var out bytes.Buffer
		var got junitReport
		r := New(c.findings)
		r.Unchecked = []unchecked.Item{unchecked.One(unchecked.NeedsHelm, "chart", "")}
		r.IsStrict = c.strict
		if err := r.junit(&out); err != nil {
			t.Fatal(err)
		}
		if err := xml.Unmarshal(out.Bytes(), &got); err != nil {
			t.Fatal(err)
		}
		names := map[string]bool{}
		for _, each := range got.Suite.Cases {
			names[each.Name] = true
		}
		if got.Tests != c.tests || len(names) != c.tests || got.Failures != c.failures ||
			strings.Count(out.String(), "<failure") != c.failures || strings.Count(out.String(), "<skipped") != 1 {
			t.Errorf("got %s", &out)
		}
		if c.failures > 0 && got.Suite.Cases[0].Failure.Message != problem.Printable(awkward) {
			t.Errorf("the message changed: %s", &out)
		}
	}
}

func TestSARIFKeepsErrorsWithinGitHubsLimit(t *testing.T) {
	findings := slices.Repeat([]*problem.Problem{finding("a", 1, problem.Warning, "w")}, mostSARIFResults)
	if New(findings).SARIFOmission() != "" {
		t.Error("a full log leaves nothing out")
	}
	findings = append(findings, finding("a", 2, problem.Error, "e"))
	var out bytes.Buffer
	var log sarifLog
	if err := New(findings).sarif(&out); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(out.Bytes(), &log); err != nil {
		t.Fatal(err)
	}
	run := log.Runs[0]
	if len(run.Results) != mostSARIFResults || run.Results[0].Level != problem.Error ||
		!strings.Contains(fmt.Sprint(run.Invocations), "leaves out 1 finding") {
		t.Errorf("got %d results, %v", len(run.Results), run.Invocations)
	}
}

func TestGitLabsIssuesSurviveAnAddedLineAndAnotherFolder(t *testing.T) {
	root := t.TempDir()
	file := filepath.Join(root, "apps", "a.yaml")
	for _, folder := range []string{filepath.Join(root, ".git"), file} {
		if err := os.MkdirAll(folder, 0o777); err != nil {
			t.Fatal(err)
		}
	}
	issues := func(name string, line int) (all []string) {
		message := fmt.Sprintf("it is also on line %d, and at %s:%[1]d:1", line, name)
		twice := slices.Repeat([]*problem.Problem{finding(name, line, problem.Error, message)}, 2)
		var out bytes.Buffer
		var got []gitLabIssue
		if err := New(twice).gitLab(&out); err != nil {
			t.Fatal(err)
		}
		if err := json.Unmarshal(out.Bytes(), &got); err != nil {
			t.Fatal(err)
		}
		for _, issue := range got {
			all = append(all, issue.Location.Path+" "+issue.Fingerprint)
		}
		return all
	}
	t.Chdir(root)
	before := issues(file, 1)
	t.Chdir("apps")
	after := issues("a.yaml", 2)
	if !slices.Equal(before, after) || before[0] == before[1] || !strings.HasPrefix(before[0], "apps/a.yaml ") {
		t.Errorf("got %q, then %q", before, after)
	}
}
