package schema

import (
	"strings"
	"testing"
)

// Types are built on first use, and a mistake in rules.txt panics then.
func TestEveryKindBuilds(t *testing.T) {
	for name := range definitions() {
		if i := strings.LastIndexByte(name, '/'); i >= 0 && Of(name[:i], name[i+1:]).Fields["metadata"].Type == nil {
			t.Errorf("%s has no metadata", name)
		}
	}
}

func TestEveryRuleIsForAType(t *testing.T) {
	for name := range sections() {
		if _, ok := definitions()[name]; !ok && name != everyKind {
			t.Errorf("rules.txt has a section for %s, which types.txt lacks", name)
		}
	}
}

func TestEveryWordIsUsed(t *testing.T) {
	used := map[string]bool{}
	for word := range strings.FieldsSeq(ruleTable) {
		used[word[strings.LastIndexByte(word, ':')+1:]] = true
	}
	for name := range checks() {
		if !used[name] {
			t.Errorf("rules.txt does not use the check %s", name)
		}
	}
	for name := range formats() {
		if !used[name] {
			t.Errorf("rules.txt does not use the format %s", name)
		}
	}
}
