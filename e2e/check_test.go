//go:build e2e

package e2e

import (
	"bytes"
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"yamlsplit/internal/testkit"
)

var (
	seedFlag     = flag.Uint64("seed", 1, "the seed of the mistakes")
	countFlag    = flag.Int("mistakes", 0, "how many to make in built-in kinds, and again in custom resources")
	inputsFlag   = flag.String("inputs", "", "`globs` of the manifests to use, with commas between them")
	verdictsFlag = flag.String("verdicts", "", "keep each server's verdicts in this `folder`, and reuse those there")
	serverFlag   = flag.String("server", "", "ask only this kube-apiserver `program`, as the release that it is")
	missesFlag   = flag.Int("misses", 20, "how many sorts of miss to list")
)

// leastCaught is the share of the server's refusals that check must report as errors.
const leastCaught = 0.99

// trial is an object, with one mistake or none, and what the server made of it.
type trial struct {
	Custom  bool
	Of      string // the original
	Mistake string
	Refusal string
	Object  json.RawMessage

	line int // in the file of verdicts
}

// record is all that it takes to score check.
type record struct {
	Version string   // the server's
	CRDs    []object // those that it had
	trials  []trial
}

// servers returns the usual servers, unless -server names another.
func servers(usual ...server) []server {
	if *serverFlag != "" {
		return []server{{program: *serverFlag}}
	}
	return usual
}

func (s server) String() string { return cmp.Or(s.standsFor, filepath.Base(s.program)) }

func TestCheckAgreesWithTheServer(t *testing.T) {
	for _, s := range servers(newServer, oldServer) {
		t.Run(s.String(), func(t *testing.T) { agreesWith(t, s) })
	}
}

// ungated matches the errors of the rules that came after 1.34 with no feature gate, which newServer cannot have.
var ungated = regexp.MustCompile(`no sidecar cannot restart|"image" needs "reference"|"reference" cannot be empty|` +
	`"(devices|sharedCounters)" cannot be set together`)

func agreesWith(t *testing.T, s server) {
	r := recordedTrials(t, s)
	crds := write(t, t.TempDir(), "crds.json", string(object{"kind": "List", "items": r.CRDs}.json()))
	t.Run("built-in", func(t *testing.T) {
		trials := slices.DeleteFunc(slices.Clone(r.trials), func(tr trial) bool { return tr.Custom })
		score(t, s, trials, "--kubernetes-version", cmp.Or(s.standsFor, r.Version))
	})
	t.Run("custom", func(t *testing.T) {
		trials := slices.DeleteFunc(slices.Clone(r.trials), func(tr trial) bool { return !tr.Custom })
		score(t, s, trials, "--kubernetes-version", r.Version, "--crds", crds)
	})
}

// recordedTrials asks a server, unless its verdicts are in a file: a line for the record, then one for each trial.
func recordedTrials(t *testing.T, s server) (r record) {
	path := filepath.Join(cmp.Or(*verdictsFlag, t.TempDir()), s.String()+".jsonl")
	if _, err := os.Stat(path); err != nil {
		r = holdTrials(t, s)
		var text bytes.Buffer
		encoder := json.NewEncoder(&text)
		must(t, encoder.Encode(r))
		for _, tr := range r.trials {
			must(t, encoder.Encode(tr))
		}
		must(t, os.WriteFile(path, text.Bytes(), 0o600))
	}
	head, rest, _ := bytes.Cut(testkit.Read(t, path), []byte("\n"))
	must(t, json.Unmarshal(head, &r))
	r.trials = testkit.Lines[trial](t, rest)
	for i := range r.trials {
		r.trials[i].line = i + 2
	}
	return r
}

func score(t *testing.T, s server, trials []trial, args ...string) {
	faults := errorsOf(t, trials, args)
	var made, refused, caught, wrong int
	misses := map[string][]trial{}
	for i, tr := range trials {
		if s.standsFor != "" && ungated.MatchString(faults[i]) {
			continue
		}
		if tr.Refusal == "" && faults[i] != "" {
			wrong++
			t.Errorf("the server accepts %s, but check says: %s", tr, faults[i])
		}
		if tr.Refusal != "" && faults[i] == "" {
			misses[tr.sortOfRefusal()] = append(misses[tr.sortOfRefusal()], tr)
		}
		if tr.Mistake == "" {
			continue
		}
		made++
		if tr.Refusal != "" {
			refused++
		}
		if tr.Refusal != "" && faults[i] != "" {
			caught++
		}
	}
	sorts := slices.SortedFunc(maps.Keys(misses), func(a, b string) int {
		return cmp.Or(len(misses[b])-len(misses[a]), cmp.Compare(a, b))
	})
	for _, sort := range sorts[:min(len(sorts), *missesFlag)] {
		t.Logf("missed %d like %s\n%s", len(misses[sort]), misses[sort][0], misses[sort][0].Refusal)
	}
	share := float64(caught) / float64(refused)
	t.Logf("%d originals, %d mistakes, %d refused, %d caught (%.2f%%), %d false errors",
		len(trials)-made, made, refused, caught, 100*share, wrong)
	if share < leastCaught {
		t.Errorf("check must catch %.0f%%", 100*leastCaught)
	}
}

func (tr trial) String() string {
	return fmt.Sprintf("line %d, %s (%s)", tr.line, tr.Of, cmp.Or(tr.Mistake, "unchanged"))
}

var (
	particulars = regexp.MustCompile(`"[^"]*"|\[[^\]]*\]|[0-9]+`)
	longPath    = regexp.MustCompile(`[\w.]+\.(\w+\.\w+:)`)
)

// sortOfRefusal is the server's message without the object's own names and values.
func (tr trial) sortOfRefusal() string {
	_, reason, found := strings.Cut(tr.Refusal, " is invalid: ")
	if !found {
		reason = tr.Refusal
	}
	reason = particulars.ReplaceAllString(strings.TrimPrefix(reason, "["), "")
	return fmt.Sprintf("%.70s", longPath.ReplaceAllString(reason, "$1"))
}

// beyondTheServer are the rules whose errors are about what a server accepts and then does not work.
const beyondTheServer = "duplicate-resource,secret-whitespace,secret-tls,secret-ssh-key,secret-pull," +
	"secret-binary-env,invalid-image,probe-port,statefulset-name,pod-security"

// errorsOf returns check's first error for each trial, or "".
func errorsOf(t *testing.T, trials []trial, args []string) []string {
	faults := make([]string, len(trials))
	for i, found := range findingsOf(t, trials, append(args, "--disable", beyondTheServer)...) {
		if first := slices.IndexFunc(found, func(f finding) bool { return f.Severity == "error" }); first >= 0 {
			faults[i] = fmt.Sprintf("%s [%s]", found[first].Message, found[first].Rule)
		}
	}
	return faults
}

type finding struct {
	Line                    int
	Severity, Message, Rule string
}

// findingsOf returns what check says of each trial.
func findingsOf(t *testing.T, trials []trial, args ...string) [][]finding {
	var stream, stderr bytes.Buffer
	for _, tr := range trials {
		stream.Write(tr.Object)
		stream.WriteByte('\n')
	}
	args = append([]string{"check", "--format", "json"}, args...)
	command := exec.Command("yamlsplit", args...)
	command.Stdin = &stream
	command.Stderr = &stderr
	out, err := command.Output()
	if err != nil && command.ProcessState.ExitCode() != 1 {
		t.Fatalf("%v: %s", err, &stderr)
	}
	found := make([][]finding, len(trials))
	for _, f := range testkit.Lines[finding](t, out) {
		found[f.Line-1] = append(found[f.Line-1], f)
	}
	return found
}
