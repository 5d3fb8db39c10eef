package schema

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"yamlsplit/internal/document"
	"yamlsplit/internal/schema/lifecycle"
	"yamlsplit/internal/testkit/trees"
	"yamlsplit/internal/testkit/verdicts"
)

func walkUpdate(release lifecycle.Release, old, object document.Node) []Fault {
	w := Walker{Release: int(release)}
	t := Of(object.Get("apiVersion").Text(), object.Get("kind").Text())
	return append(w.WalkUpdate(old, object, t), ServerSideFaults(old, object, t)...)
}

// updateTrial is a case of a record of updates in one release.
type updateTrial struct {
	place       string
	old, object document.Node
	release     lifecycle.Release
	isRefused   bool
}

func (tr updateTrial) faults() []Fault { return walkUpdate(tr.release, tr.old, tr.object) }

func (tr updateTrial) fails() bool { return len(tr.faults()) > 0 != tr.isRefused }

func updateTrials(t *testing.T) []updateTrial {
	text, err := os.ReadFile("testdata/updates.txt")
	if err != nil {
		t.Fatal(err)
	}
	return slices.Concat(
		trialsOf(t, "verdicts/updates.txt", verdicts.ReadUpdates()),
		trialsOf(t, "testdata/updates.txt", verdicts.Parse(string(text))))
}

func trialsOf(t *testing.T, file string, record verdicts.Record) (trials []updateTrial) {
	for _, c := range record.Cases {
		for i, verdict := range c.Verdicts {
			release, err := lifecycle.ParseRelease(record.Releases[i])
			if err != nil {
				t.Fatal(err)
			}
			if verdict.IsGiven() {
				trials = append(trials, updateTrial{
					place: fmt.Sprintf("%s:%d in %s", file, c.Line, release), release: release,
					old: trees.Parse(t, c.Old).Root, object: trees.Parse(t, c.Object).Root,
					isRefused: verdict == verdicts.Refused,
				})
			}
		}
	}
	return trials
}

func TestRecordedUpdates(t *testing.T) {
	for _, tr := range updateTrials(t) {
		if tr.fails() {
			t.Errorf("%s: refused is %t, and the faults are %q", tr.place, tr.isRefused, messagesOf(tr.faults()))
		}
		for _, f := range tr.faults() {
			doc := tr.object.Document()
			if f.Class != Immutable || f.Node.Document() != doc || f.At.Document() != doc {
				t.Errorf("%s: %q is not an Immutable fault in the new object", tr.place, f.Message)
			}
		}
	}
}

func TestDeletingAnyUpdateRuleChangesAResult(t *testing.T) {
	trials := slices.DeleteFunc(updateTrials(t), updateTrial.fails)
	original := updateRules
	defer func() { updateRules = original }()
	lines := strings.Split(updateTable, "\n")
	for i, line := range lines {
		if !strings.HasPrefix(line, "\t") {
			continue
		}
		rules := indexUpdates(strings.Join(slices.Concat(lines[:i], []string{"\t#"}, lines[i+1:]), "\n"))
		updateRules = func() updateIndex { return rules }
		if !slices.ContainsFunc(trials, updateTrial.fails) {
			t.Errorf("updates.txt:%d: no case needs %s", i+1, line)
		}
	}
}

func TestEveryUpdateRuleIsForAField(t *testing.T) {
	for name, rules := range updateRules() {
		if name == everyKind {
			name = "core.v1.Pod"
		}
		if _, ok := definitions()[name]; !ok {
			t.Errorf("updates.txt has a section for %s, which types.txt lacks", name)
			continue
		}
		for _, rule := range rules {
			if parent := tables[lifecycle.Newest].named(name).at(rule.path); parent.Shape != Map && rule.field != "." {
				parent.at([]string{rule.field}) // it panics if there is none
			}
		}
	}
}

func TestUpdateMessages(t *testing.T) {
	const job = "batch/v1 Job spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, @}]}}}"
	const container = `"spec.template.spec.containers[0]`
	const claim = "v1 PersistentVolumeClaim spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: @}}}"
	for _, c := range []struct{ frame, edit, at, want string }{
		{job, "image: a => image: b:1", "b:1",
			container + `.image" of an existing Job cannot be changed from "a" to "b:1"`},
		{job, "image: a => image: " + strings.Repeat("b", 61), strings.Repeat("b", 61),
			container + `.image" of an existing Job cannot be changed`},
		{job, "image: a, tty: true => image: a", "name", container + `.tty" of an existing Job cannot be removed`},
		{job, "image: a => image: a, args: [a]", "args", container + `.args" of an existing Job cannot be added`},
		{claim, "2Gi => 1Gi", "1Gi",
			`"spec.resources.requests.storage" of an existing PersistentVolumeClaim cannot shrink from "2Gi" to "1Gi"`},
		{"storage.k8s.io/v1 StorageClass provisioner: a, @", "=> reclaimPolicy: Retain", "Retain",
			`"reclaimPolicy" of an existing StorageClass cannot be changed from the default "Delete" to "Retain"`},
		{"v1 Secret immutable: true, stringData: {a: @}", "one => two", "two",
			`"stringData.a" of an existing Secret cannot be changed`},
	} {
		edit := verdicts.Parse("= " + c.frame + "\nx " + c.edit).Cases[0]
		faults := walkUpdate(0, trees.Parse(t, edit.Old).Root, trees.Parse(t, edit.Object).Root)
		if len(faults) != 1 || faults[0].Message != c.want || !faults[0].At.Is(c.at) {
			t.Errorf("%s: got %q, want %q at %s", c.edit, messagesOf(faults), c.want, c.at)
		}
	}
}

func TestAnUpdateFromAnotherAPIVersion(t *testing.T) {
	const pods = "template: {metadata: {labels: {a: b, c: d}}, spec: {containers: [{name: a, image: a}]}}"
	parse := func(text string) document.Node { return trees.Parse(t, verdicts.Manifest(text)).Root }
	object := parse("apps/v1 Deployment spec: {selector: {matchLabels: {a: b}}, " + pods + "}")
	for selector, want := range map[string]int{"": 0, "selector: {matchLabels: {a: b, c: d}},": 1} {
		old := parse("extensions/v1beta1 Deployment spec: {" + selector + " " + pods + "}")
		if faults := walkUpdate(0, old, object); len(faults) != want {
			t.Errorf("with %q: got %q", selector, messagesOf(faults))
		}
	}
}

// Neither object need be valid, so each value of the cases is replaced in turn by a string, or left out.
func TestUpdatesOfBrokenObjectsDoNotPanic(t *testing.T) {
	for _, tr := range updateTrials(t) {
		for _, broken := range brokenCopies(tr.object, tr.object, nil) {
			walkUpdate(tr.release, tr.old, broken)
			walkUpdate(tr.release, broken.With("1", "metadata", "uid"), tr.old)
		}
	}
}

func brokenCopies(root, n document.Node, path []string) (copies []document.Node) {
	for key, value := range n.Pairs() {
		inner := append(slices.Clip(path), key.Text())
		if inner[0] != "metadata" {
			copies = append(copies, root.With("a", inner...), root.Without([]document.Node{value}))
			copies = append(copies, brokenCopies(root, value, inner)...)
		}
	}
	return copies
}
