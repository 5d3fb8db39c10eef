//go:build e2e

package e2e

import (
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var (
	repairs = flag.String("repairs", "",
		"replay the repairs in this file: repository, commit and cause, with tabs between")
	clones  = flag.String("clones", "", "the folder that has a clone of each of their repositories, as OWNER+NAME")
	schemas = flag.String("repair-schemas", "", "give check this copy of CRDs-catalog when it replays repairs")
)

// TestRepairs replays commits that people made to repair a repository. check shows a repair if the commit's parent has
// a finding that the commit has not. Those that no offline tool could see are only counted.
func TestRepairs(t *testing.T) {
	if *repairs == "" {
		t.Skip("give -repairs and -clones")
	}
	list, err := os.ReadFile(*repairs)
	if err != nil {
		t.Fatal(err)
	}
	all, inReach, shown := 0, 0, 0
	for line := range strings.Lines(string(list)) {
		fields := strings.Split(strings.TrimSpace(line), "\t")
		repository, commit, cause := fields[0], fields[1], fields[2]
		if all++; cause == "out-of-reach" {
			continue
		}
		inReach++
		folder := t.TempDir()
		gitIn(t, folder, "clone", "-q", "--shared", "--no-checkout",
			filepath.Join(*clones, strings.ReplaceAll(repository, "/", "+")), ".")
		gitIn(t, folder, "remote", "set-url", "origin", "https://github.com/"+repository)
		before, after := findingsAt(t, folder, commit+"^"), findingsAt(t, folder, commit)
		gone := slices.DeleteFunc(before, func(f replayed) bool {
			i := slices.Index(after, f)
			if i >= 0 {
				after = slices.Delete(after, i, i+1)
			}
			return i >= 0
		})
		if len(gone) > 0 {
			shown++
		}
		t.Logf("%s %.9s %s: %v", repository, commit, cause, gone[:min(len(gone), 2)])
		_ = os.RemoveAll(folder) // the test's end would do it too, but a clone is large
	}
	t.Logf("of %d repairs, %d are in reach, and check shows %d", all, inReach, shown)
	if shown*100 < inReach*55 {
		t.Error("that is less than 55%")
	}
}

// replayed is a finding without its line, which a commit may move.
type replayed struct{ File, Rule, Message string }

func gitIn(t *testing.T, folder string, args ...string) {
	t.Helper()
	if out, err := exec.Command("git", append([]string{"-C", folder}, args...)...).CombinedOutput(); err != nil {
		t.Logf("git %s: %v: %.200s", args[0], err, out) // a clone may lack its largest files
	}
}

func findingsAt(t *testing.T, folder, commit string) (findings []replayed) {
	t.Helper()
	gitIn(t, folder, "checkout", "-q", "-f", commit)
	command := exec.Command("yamlsplit", "check", "-r", ".", "--helm", "--format", "json", "-c", "")
	if *schemas != "" {
		command.Args = append(command.Args, "--schema-location", *schemas, "--schema-location",
			*schemas+"/openshift/v4.15-strict/{{.ResourceKind}}_{{.Group}}_{{.ResourceAPIVersion}}.json")
	}
	command.Dir = folder
	out, err := command.Output()
	if command.ProcessState.ExitCode() > 1 {
		t.Errorf("%s: %v", commit, err)
	}
	for line := range strings.Lines(string(out)) {
		var f replayed
		if err := json.Unmarshal([]byte(line), &f); err != nil {
			t.Fatal(err)
		}
		f.Message = strings.Map(withoutDigits, f.Message) // it may name a line or a hash
		findings = append(findings, f)
	}
	return findings
}

func withoutDigits(r rune) rune {
	if r >= '0' && r <= '9' {
		return -1
	}
	return r
}
