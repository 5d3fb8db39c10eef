package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"yamlsplit/internal/testkit"
	"yamlsplit/internal/testkit/transcripts"
)

// TestReports compares all that the program says of the trees in testdata/reports and testdata/repositories.
func TestReports(t *testing.T) {
	for _, pattern := range []string{"testdata/reports/*.txtar", "testdata/repositories/*.txtar"} {
		transcripts.Run(t, pattern, *update, transcripts.Commands{"yamlsplit": wholeOutput})
	}
}

// wholeOutput runs the program. Unless a format is named, it gives check's findings without their excerpts.
func wholeOutput(t *testing.T, args []string) string {
	if lacksAnswers(args) {
		t.Skip("there is no helm on the PATH")
	}
	if args[0] != "check" || slices.Contains(args, "--format") {
		got := invoke("", args...)
		return got.stdout + got.stderr + unusualExit(got.code, exitDone)
	}
	got := invoke("", append(args, "--format", "json")...)
	text, hasError := briefly(t, got.stdout)
	text += withoutAdvice(got.stderr)
	if hasError {
		return text + unusualExit(got.code, exitInput)
	}
	return text + unusualExit(got.code, exitDone)
}

func withoutAdvice(stderr string) string {
	return strings.TrimSuffix(stderr, "--show-skipped names each of these\n")
}

func unusualExit(code, usual int) string {
	if code == usual {
		return ""
	}
	return fmt.Sprintln("exit", code)
}

// briefly gives every field of the findings in a JSON report, in three lines for each.
func briefly(t *testing.T, report string) (text string, hasError bool) {
	type found struct {
		File, Severity, Rule, Message, Key, Source, Build, Hint string
		Line, Column                                            int
	}
	for _, f := range testkit.Lines[found](t, []byte(report)) {
		if f.Rule == "" { // stderr has it too
			continue
		}
		hasError = hasError || f.Severity == "error"
		text += fmt.Sprintf("%s:%d:%d: %s: %s [%s]\n", f.File, f.Line, f.Column, f.Severity, f.Message, f.Rule)
		in := slices.DeleteFunc([]string{f.Key, f.Source, f.Build}, func(s string) bool { return s == "" })
		if len(in) > 0 {
			text += "  in: " + strings.Join(in, "; ") + "\n"
		}
		if f.Hint != "" {
			text += "  hint: " + f.Hint + "\n"
		}
	}
	return text, hasError
}
