package schema

import (
	"os"
	"slices"
	"strings"
	"testing"

	"yamlsplit/internal/document"
	"yamlsplit/internal/schema/lifecycle"
	"yamlsplit/internal/testkit/trees"
	"yamlsplit/internal/testkit/verdicts"
)

func walk(w *Walker, root document.Node) []Fault {
	return w.Walk(root, Of(root.Get("apiVersion").Text(), root.Get("kind").Text()))
}

func verdictOf(faults []Fault) verdicts.Verdict {
	switch {
	case slices.ContainsFunc(faults, func(f Fault) bool { return !f.Class.IsWarning() }):
		return verdicts.Refused
	case slices.ContainsFunc(faults, func(f Fault) bool { return strings.Contains(f.Message, " drops ") }):
		return verdicts.Dropped
	}
	return verdicts.Accepted
}

// trial is a case of the record in one release.
type trial struct {
	line    int
	root    document.Node
	release lifecycle.Release
	want    verdicts.Verdict
}

func (tr trial) faults() []Fault { return walk(&Walker{Release: int(tr.release)}, tr.root) }

// recordedTrials leaves out the CRDs, which the crd package replays. The newest release comes first.
func recordedTrials(t *testing.T) (trials []trial) {
	record := verdicts.Read()
	for _, c := range record.Cases {
		root := trees.Parse(t, c.Object).Root
		for i, verdict := range c.Verdicts {
			release, err := lifecycle.ParseRelease(record.Releases[i])
			if err != nil {
				t.Fatal(err)
			}
			if verdict.IsGiven() && !root.Get("kind").Is("CustomResourceDefinition") {
				trials = append(trials, trial{c.Line, root, release, verdict})
			}
		}
	}
	slices.SortStableFunc(trials, func(a, b trial) int { return int(b.release - a.release) })
	return trials
}

func TestRecordedVerdicts(t *testing.T) {
	for _, tr := range recordedTrials(t) {
		faults := tr.faults()
		if got := verdictOf(faults); got != tr.want {
			t.Errorf("verdicts.txt:%d in %s: the server's verdict is %c, and ours %c %q",
				tr.line, tr.release, tr.want, got, messagesOf(faults))
		}
	}
}

func messagesOf(faults []Fault) (messages []string) {
	for _, f := range faults {
		messages = append(messages, f.Message)
	}
	return messages
}

// witness is an object whose result the tests hold. It reports whether the result is still right.
type witness struct {
	root  document.Node
	holds func() bool
}

func witnesses(t *testing.T) (all []witness) {
	for _, tr := range recordedTrials(t) {
		if verdictOf(tr.faults()) == tr.want {
			all = append(all, witness{tr.root, func() bool { return verdictOf(tr.faults()) == tr.want }})
		}
	}
	text, err := os.ReadFile("testdata/mistakes.txt")
	if err != nil {
		t.Fatal(err)
	}
	for _, m := range readMistakes(string(text)) {
		if m.object != "" {
			tr := trial{root: trees.Parse(t, verdicts.Manifest(m.object)).Root, release: m.release}
			want := messagesOf(tr.faults())
			all = append(all, witness{tr.root, func() bool { return slices.Equal(messagesOf(tr.faults()), want) }})
		}
	}
	return all
}

// byType lists each witness under every type that its kind may hold.
func byType(all []witness) map[string][]witness {
	index := map[string][]witness{everyKind: all}
	kinds := map[[2]string]*table{}
	for _, w := range all {
		kind := [2]string{w.root.Get("apiVersion").Text(), w.root.Get("kind").Text()}
		if kinds[kind] == nil {
			kinds[kind] = &table{release: lifecycle.Newest, rules: sections}
			kinds[kind].of(kind[0], kind[1])
		}
		for name := range kinds[kind].types {
			index[name] = append(index[name], w)
		}
	}
	return index
}

func TestDeletingAnyRuleChangesAResult(t *testing.T) {
	index := byType(witnesses(t))
	defer func() { tables = newTables(sections) }()
	lines := strings.Split(ruleTable, "\n")
	var names []string // of the section
	for i, line := range lines {
		switch {
		case line == "":
			names = nil
			continue
		case line[0] != '\t':
			names = append(names, strings.Fields(line)...)
			continue
		}
		rules := indexRules(strings.Join(slices.Concat(lines[:i], []string{"\t#"}, lines[i+1:]), "\n"))
		tables = newTables(func() ruleIndex { return rules })
		notices := func(name string) bool {
			return slices.ContainsFunc(index[name], func(w witness) bool { return !w.holds() })
		}
		if !slices.ContainsFunc(names, notices) {
			t.Errorf("rules.txt:%d: no case needs %s", i+1, line)
		}
	}
}
