package schema

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"yamlsplit/internal/schema/lifecycle"
	"yamlsplit/internal/testkit/trees"
	"yamlsplit/internal/testkit/verdicts"
)

var update = flag.Bool("update", false, "rewrite the faults in testdata/mistakes.txt")

var classNames = [...]string{
	BadValue: "value", BadName: "name", BadLabel: "label", BadBase64: "base64", WrongType: "type",
	UnknownField: "unknown", Missing: "missing", Conflict: "conflict",
	Unwise: "warning", DoubtfulName: "warning", RepeatedItem: "warning", RepeatedEnv: "warning",
}

// faultsOf takes an object as verdicts.Manifest does.
func faultsOf(t *testing.T, w *Walker, object string) (lines []string) {
	t.Helper()
	for _, f := range walk(w, trees.Parse(t, verdicts.Manifest(object)).Root) {
		lines = append(lines, fmt.Sprintf("%s at %s: %s; %s", classNames[f.Class], f.At.Text(), f.Message, f.Hint))
		if strings.HasPrefix(f.Hint, "did you mean") != (f.Suggestion != "") {
			t.Errorf("%s: the hint %q goes with the suggestion %q", object, f.Hint, f.Suggestion)
		}
	}
	return lines
}

// mistake is a line of testdata/mistakes.txt, with the faults under it. Only a case has an object.
type mistake struct {
	line, faults, object string
	release              lifecycle.Release
}

func readMistakes(text string) (all []mistake) {
	var frame string
	var release lifecycle.Release
	for entry := range strings.Lines(strings.ReplaceAll(text, "\n\t", "\t")) {
		var m mistake
		m.line, m.faults, _ = strings.Cut(strings.TrimSuffix(entry, "\n"), "\t")
		if rest, isFrame := strings.CutPrefix(m.line, "= "); isFrame {
			frame = rest
		} else if rest, isRelease := strings.CutPrefix(m.line, "release "); isRelease {
			release, _ = lifecycle.ParseRelease(rest)
		} else if m.line != "" && m.line[0] != '#' {
			m.object, m.release = strings.Replace(frame, "@", m.line, 1), release
		}
		all = append(all, m)
	}
	return all
}

func TestMistakes(t *testing.T) {
	const path = "testdata/mistakes.txt"
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var w Walker
	var rewritten string
	for _, m := range readMistakes(string(text)) {
		var got []string
		if m.object != "" {
			w.Release = int(m.release)
			got = faultsOf(t, &w, m.object)
		}
		if strings.Join(got, "\t") != m.faults && !*update {
			t.Errorf("%s\n got: %q\nwant: %s", m.line, got, m.faults)
		}
		rewritten += strings.Join(append([]string{m.line}, got...), "\n\t") + "\n"
	}
	if *update {
		if err := os.WriteFile(path, []byte(rewritten), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func TestVerdictsThatDependOnTheRelease(t *testing.T) {
	const autoscaler = "autoscaling/v2 HorizontalPodAutoscaler spec: {maxReplicas: 1, scaleTargetRef: {kind: A, name: a"
	const pod = "v1 Pod spec: {containers: [{name: a, image: a"
	const metric = "{type: External, external: {metric: {name: a}, target: {type: Value, value: 1}}}"
	for _, c := range []struct {
		object        string
		release       int // the first with the later verdict
		before, after string
	}{
		{"v1 Service metadata: {name: 1a}, spec: {clusterIP: None}", 36, "name", "warning"},
		{pod + ", restartPolicy: Never}]}", 34, "value", "warning"},
		{pod + "}], initContainers: [{name: b, image: a, restartPolicy: Never}]}", 35, "warning", ""},
		{autoscaler + "}}", 34, "", "missing"},
		{autoscaler + ", apiVersion: a/v1}, minReplicas: 0, metrics: [" + metric + "]}", 37, "value", ""},
	} {
		for release, want := range map[int]string{c.release - 1: c.before, c.release: c.after} {
			faults := faultsOf(t, &Walker{Release: release}, c.object)
			if class, _, _ := strings.Cut(strings.Join(faults, ""), " "); class != want {
				t.Errorf("%s in 1.%d: got %q, want %q", c.object, release, faults, want)
			}
		}
	}
}

func TestTextThatFitsOneFormatIsStillHeldToAnother(t *testing.T) {
	var w Walker
	if faults := faultsOf(t, &w, "v1 ConfigMap metadata: {name: a, labels: {b/c: b/c}}"); len(faults) != 1 {
		t.Errorf("got %q", faults)
	}
}
