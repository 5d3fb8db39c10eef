package kube

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/labels"

	"yamlsplit/internal/document"
	"yamlsplit/internal/split"
	"yamlsplit/internal/testkit"
)

func TestSelectorsAgreeWithAPIMachinery(t *testing.T) {
	const text = `{"metadata": {"labels": {"a": "x", "b.org/n": "5", "in": ""}}}`
	set := labels.Set{"a": "x", "b.org/n": "5", "in": ""}
	piece, _ := split.New(strings.NewReader(text), len(text)).Next()
	doc, _ := new(document.Parser).Parse(document.Input{Piece: piece})

	g, valid := testkit.NewGenerator(11), 0
	for range 3000 {
		var terms []string
		for range 1 + g.IntN(2) {
			key, value := g.Pick("a", "a", "b.org/n", "in", "none", "-bad", ""), g.Pick("x", "y", "5", "7", "", "x y", "+")
			terms = append(terms, g.Pick(key, "!"+key, key+g.Pick("=", " == ", "!=", "<", " > ", " ")+value, key+g.Pick(" in ", " notin")+"("+value+g.Pick(")", ", x)", "")))
		}
		selector := strings.Join(terms, g.Pick(",", " , "))
		want, wantErr := labels.Parse(selector)
		got, err := NewSelector(Selection{Labels: selector})
		if (err != nil) != (wantErr != nil) {
			t.Errorf("%q: got %v, want %v", selector, err, wantErr)
		} else if err == nil {
			if valid++; got.Selects(&Object{Root: doc.Root}) != want.Matches(set) {
				t.Errorf("%q: want %v", selector, want.Matches(set))
			}
		}
	}
	if valid < 500 {
		t.Errorf("only %d selectors were valid", valid)
	}
}
