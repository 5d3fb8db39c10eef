package kube

import (
	"testing"

	"yamlsplit/internal/testkit/trees"
)

func TestLabelSelectors(t *testing.T) {
	o := &Object{Root: trees.Parse(t, `metadata: {labels: {a: x, b.org/n: "5", empty: ""}}`).Root}
	for text, want := range map[string]bool{
		"": true, "a=x": true, "a!=x": false, "none!=x": true, "empty": true, "!empty": false, "none": false,
		"a in (x, y),b.org/n>4": true, "a notin (x)": false, "empty=": true, "none=": false,
	} {
		selector, err := NewSelector(Selection{Labels: text})
		if err != nil {
			t.Errorf("%q: %v", text, err)
		} else if got := selector.Select(o); got != want {
			t.Errorf("%q gives %v, want %v", text, got, want)
		}
	}
	if _, err := NewSelector(Selection{Labels: "a in x"}); err == nil {
		t.Error("a malformed selector is accepted")
	}
}
