package main

import (
	"fmt"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"yamlsplit/internal/testkit"
	"yamlsplit/internal/testkit/transcripts"
)

const commitAll = "git init -q -b main; git remote add origin https://example.org/ops.git; " +
	"git add .; git commit -qm base"

// TestChanges commits each tree of testdata/changes, and makes each change at the head of its file in turn.
// An expected finding is a severity, a rule, a place and perhaps an expression for its message and hint.
func TestChanges(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(testkit.Root(), "testdata", "changes", "*.txtar"))
	if len(paths) == 0 {
		t.Fatal("there are no trees")
	}
	for _, path := range paths {
		archive, files := txtar.Parse(testkit.Read(t, path)), map[string]string{}
		for _, file := range archive.Files {
			files[file.Name] = string(file.Data)
		}
		args := []string{"check", "-r", ".", "--format", "json"}
		if files["chart/Chart.yaml"] != "" {
			args = append(args, "--helm")
		}
		for i, paragraph := range strings.Split(strings.TrimSpace(string(archive.Comment)), "\n\n") {
			if lines := strings.Split(paragraph, "\n"); lines[0][0] != '#' && (!testing.Short() || i%5 == 0) {
				t.Run(fmt.Sprintf("%s/%d", filepath.Base(path), i), func(t *testing.T) {
					checkChange(t, files, args, lines[0], lines[1:])
				})
			}
		}
	}
}

func checkChange(t *testing.T, files map[string]string, args []string, change string, want []string) {
	if runtime.GOOS != "linux" {
		t.Skip("the changes need GNU sed")
	}
	if lacksAnswers(args) {
		t.Skip("there is no helm on the PATH")
	}
	copied := t.TempDir()
	t.Chdir(copied)
	writeFiles(t, files)
	t.Chdir(t.TempDir())
	writeFiles(t, files)
	shell(t, commitAll+"; "+change)
	for _, base := range []string{"main", copied} {
		got := invoke("", append(args, "--base", base)...)
		type found struct {
			Severity, Rule, File, Message, Hint string
			Line                                int
		}
		findings := testkit.Lines[found](t, []byte(got.stdout))
		isRight := len(findings) == len(want) && got.code <= exitInput
		for i := 0; isRight && i < len(want); i++ {
			f, fields := findings[i], append(strings.Fields(want[i]), "")
			isRight = fmt.Sprintf("%s %s %s:%d", f.Severity, f.Rule, f.File, f.Line) == strings.Join(fields[:3], " ") &&
				regexp.MustCompile(fields[3]).MatchString(f.Message+f.Hint)
		}
		if !isRight {
			t.Fatalf("after %s\nwant %q from --base %s, and got:\n%s%s", change, want, base, got.stdout, got.stderr)
		}
		if base == "main" {
			report, _ := briefly(t, got.stdout)
			transcripts.Expect(t, "testdata/changes/reports.txt", *update,
				"$ "+change+"\n"+report+withoutAdvice(got.stderr))
		}
	}
}
