package schema

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"yamlsplit/internal/testkit/trees"
)

var update = flag.Bool("update", false, "rewrite the faults in testdata/mistakes.txt")

var classNames = [...]string{
	BadValue: "value", BadName: "name", BadLabel: "label", BadBase64: "base64", WrongType: "type",
	UnknownField: "unknown", Missing: "missing", Conflict: "conflict",
	Unwise: "warning", DoubtfulName: "warning", RepeatedEnv: "warning",
}

// faultsOf takes an object as "APIVERSION KIND FIELDS", and names it unless the fields do.
func faultsOf(t *testing.T, w *Walker, object string) (lines []string) {
	t.Helper()
	words := strings.SplitN(object, " ", 3)
	if !strings.HasPrefix(words[2], "metadata") {
		words[2] = "metadata: {name: a}, " + words[2]
	}
	d := trees.Parse(t, fmt.Sprintf("{apiVersion: %s, kind: %s, %s}", words[0], words[1], words[2]))
	for _, f := range w.Walk(d.Root, Of(words[0], words[1])) {
		lines = append(lines, fmt.Sprintf("%s at %s: %s; %s", classNames[f.Class], f.At.Text(), f.Message, f.Hint))
		if strings.HasPrefix(f.Hint, "did you mean") != (f.Suggestion != "") {
			t.Errorf("%s: the hint %q goes with the suggestion %q", object, f.Hint, f.Suggestion)
		}
	}
	return lines
}

func TestMistakes(t *testing.T) {
	const path = "testdata/mistakes.txt"
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var w Walker
	var frame, rewritten string
	for entry := range strings.Lines(strings.ReplaceAll(string(text), "\n\t", "\t")) {
		line, want, _ := strings.Cut(strings.TrimSuffix(entry, "\n"), "\t")
		var got []string
		if rest, isFrame := strings.CutPrefix(line, "= "); isFrame {
			frame = rest
		} else if line != "" && line[0] != '#' {
			got = faultsOf(t, &w, strings.Replace(frame, "@", line, 1))
		}
		if strings.Join(got, "\t") != want && !*update {
			t.Errorf("%s\n got: %q\nwant: %s", line, got, want)
		}
		rewritten += strings.Join(append([]string{line}, got...), "\n\t") + "\n"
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
		{pod + "}], initContainers: [{name: b, image: a, restartPolicy: Never}]}", 34, "value", ""},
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
