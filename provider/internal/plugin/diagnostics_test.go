package plugin

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"yamlsplit/internal/problem"
	"yamlsplit/terraform-provider-yamlsplit/internal/cluster"
)

var update = flag.Bool("update", false, "rewrite testdata/diagnostics.txt")

// heard has the different diagnostics of one test. When that ends, they must be those in testdata/diagnostics.txt.
type heard struct{ lines sync.Map }

var heardBy sync.Map

// byChance are the tests whose diagnostics depend on a random choice, or on which request comes first.
var byChance = regexp.MustCompile(`^Test(BlindBadDays|OwnersReplaceASharedObjectInParallel)`)

func heardIn(t *testing.T) *heard {
	h, isKnown := heardBy.LoadOrStore(t, &heard{})
	if !isKnown && !byChance.MatchString(t.Name()) {
		t.Cleanup(func() { h.(*heard).compare(t) })
	}
	return h.(*heard)
}

// add passes over a timeout, whose text says how far the apply had come.
func (h *heard) add(d *tfprotov6.Diagnostic) {
	if !strings.Contains(d.Detail, "the timeout of") {
		text, _, _ := strings.Cut(fmt.Sprintf("%s: %s: %s", d.Severity, d.Summary, d.Detail), "; the rules are")
		h.lines.Store(strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == '\n' }), "\n    ")+"\n",
			true)
	}
}

var recordFile = func() string {
	folder, _ := os.Getwd() // a test may leave it
	return folder + "/testdata/diagnostics.txt"
}()

func (h *heard) compare(t *testing.T) {
	var lines []string
	for line := range h.lines.Range {
		lines = append(lines, line.(string))
	}
	slices.Sort(lines)
	got := strings.Join(lines, "")
	text, err := os.ReadFile(recordFile)
	if err != nil {
		t.Fatal(err)
	}
	parts, byTest := strings.Split(string(text), "\n-- "), map[string]string{}
	for _, part := range parts[1:] {
		name, said, _ := strings.Cut(part, " --\n")
		byTest[name] = said
	}
	switch {
	case got == byTest[t.Name()] || t.Failed():
	case !*update:
		t.Errorf("the diagnostics are:\n%s\ntestdata/diagnostics.txt has:\n%s", got, byTest[t.Name()])
	default:
		byTest[t.Name()] = got
		fresh := parts[0]
		for _, name := range slices.Sorted(maps.Keys(byTest)) {
			if byTest[name] != "" {
				fresh += "\n-- " + name + " --\n" + byTest[name]
			}
		}
		if err := os.WriteFile(recordFile, []byte(fresh), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func summaries(diags diag.Diagnostics) (all []string) {
	for _, d := range diags {
		all = append(all, d.Summary())
	}
	return all
}

func TestThirtyFailuresAreListedAndTheRestAreCounted(t *testing.T) {
	for count, last := range map[int]string{30: "29 failed", 32: "2 more objects failed"} {
		var errs []error
		var lines []string
		for i := range count {
			errs = append(errs,
				&cluster.Failure{Object: &cluster.Object{Key: fmt.Sprint(i)}, What: "failed", Err: os.ErrExist})
			lines = append(lines, fmt.Sprintf("%02d", count-i), "01")
		}
		var diags diag.Diagnostics
		addFailures(&diags, errors.Join(errs...), hideNothing)
		if got := summaries(diags); len(got) != min(count, 31) || got[len(got)-1] != last {
			t.Errorf("%d failures give %q", count, got)
		}
		end := map[int]string{30: "\n29\n30", 32: "\n30\nThere are 2 more."}[count]
		if got := listed(lines); !strings.HasPrefix(got, "01\n02\n") || !strings.HasSuffix(got, end) {
			t.Errorf("%d lines give %q", count, got)
		}
	}
}

func TestAnInterruptionIsSaidOnce(t *testing.T) {
	failed := func(key string, err error) error {
		return &cluster.Failure{Object: &cluster.Object{Key: key}, What: "failed", Err: err}
	}
	var diags diag.Diagnostics
	addFailures(&diags, errors.Join(failed("a", context.Canceled), failed("b", context.Canceled),
		failed("c", os.ErrExist)),
		hideNothing)
	if !slices.Equal(summaries(diags), []string{"a failed", "c failed"}) ||
		diags[0].Detail() != "a: the run was interrupted" {
		t.Error(diags)
	}
}

func TestFindingsAreJoinedBySeverity(t *testing.T) {
	finding := func(key, message, source string) *problem.Problem {
		p := problem.New(problem.Place{File: "yaml", Line: 2, Column: 3}, message, "")
		p.Key, p.Source = key, source
		return p
	}
	var diags diag.Diagnostics
	addFindings(&diags, []*problem.Problem{
		finding("Pod/a", "wrong", "web/templates/a.yaml").AsWarning(), finding("Pod/b", "Pod/b is odd", "").AsWarning(),
		finding("", "first", ""), finding("", "second", ""),
	})
	want := diag.Diagnostics{
		diag.NewErrorDiagnostic("The manifests have 2 errors",
			"yaml:2:3: first\n\nyaml:2:3: second\n\ndisable_rules turns a rule off."),
		diag.NewWarningDiagnostic("The manifests have 2 warnings",
			"yaml:2:3: Pod/a: wrong\nTemplate: web/templates/a.yaml\n\nyaml:2:3: Pod/b is odd"),
	}
	if !diags.Equal(want) {
		t.Errorf("%q", diags)
	}
}
