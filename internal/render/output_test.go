package render

import (
	"fmt"
	"path/filepath"
	"testing"

	"yamlsplit/internal/document"
	"yamlsplit/internal/problem"
)

func first(name, text string) document.Node { return Parse(name, []byte(text), Reading{}).First() }

func TestAPathEndsAtTheNodeThatIsAskedFor(t *testing.T) {
	root := first("f", "a:\n  b:\n    - c: 1\n    - d\n")
	for n, want := range map[document.Node]int{root: 0, root.Get("a"): 1, root.Get("a", "b"): 2} {
		if path := PathTo(root, n); len(path) != want || path.Value(root) != n {
			t.Errorf("the path to line %d has %d hops, want %d", n.Place().Line, len(path), want)
		}
	}
}

func TestAnItemIsFoundByItsKeyAndThenByItsPosition(t *testing.T) {
	lineOf := func(written, built string, byPosition bool) int {
		root := first("built", "- other\n- "+built)
		path, _ := pathTo(root, root.Document().End)
		if m := Descend(Match{Node: first("written", written)}, path[:1], byPosition); m.Depth == 1 {
			return m.Node.Place().Line
		}
		return 0
	}
	for _, key := range []string{"mountPath", "containerPort", "port", "name", "devicePath", "ip", "topologyKey",
		"type"} {
		if got := lineOf(fmt.Sprintf("- {%s: a}\n- {%[1]s: b}\n", key), "{"+key+": a, added: 1}", true); got != 1 {
			t.Errorf("by %s, the item is on line %d", key, got)
		}
	}
	for _, c := range []struct {
		written, built string
		byPosition     bool
		want           int
	}{
		{"- {name: a}\n- {name: a}\n", "{name: a, b: 1}", false, 2},
		{"- {name: a, b: 1}\n- {name: a}\n", "{name: a, b: 1}", false, 1},
		{"- a\n- b\n", "a", true, 1},
		{"- a\n- b\n", "c", true, 2},
		{"- a\n- b\n", "c", false, 0},
	} {
		if got := lineOf(c.written, c.built, c.byPosition); got != c.want {
			t.Errorf("%+v: got line %d", c, got)
		}
	}
}

func TestAMentionOfAnotherLineIsLocatedToo(t *testing.T) {
	a, b := first("/in/a.yaml", "one: 1\ntwo: 2\n"), first("/in/b.yaml", "\n\nthree: 3\n")
	sources := []document.Node{a.Get("one"), a.Get("one"), a.Get("two"), b.Get("three")}
	outputs := &Outputs{Shown: filepath.Base}
	o := outputs.Add([]byte("a\nb\nc\nd\n"), func(at, _ problem.Place) Spot { return At(sources[at.Line-1]) })
	p := problem.New(problem.Place{File: o.Name, Line: 1, Column: 1}, "on line 2, on line 3, on line 4", "")
	outputs.Locate(p)
	if p.Error() != "/in/a.yaml:1:6: in earlier output of this line, on line 2, on line 3 of b.yaml" {
		t.Error(p)
	}
}

func TestWhatIsKnownOfAPlaceOutlastsEachStep(t *testing.T) {
	outputs := &Outputs{}
	written := first("f", "a: swordfish\n").Get("a")
	inner := outputs.Add([]byte("a: b\n"), func(_, _ problem.Place) Spot {
		spot := At(written)
		spot.Template, spot.Traits = "inner", problem.ChosenAPI
		return spot
	})
	outer := outputs.Add([]byte("a: b\n"), func(_, _ problem.Place) Spot {
		spot := At(first(inner.Name, "a: b\n"))
		spot.Template, spot.Traits, spot.IsSecret = "outer", problem.FromValues, true
		return spot
	})
	p := problem.New(problem.Place{File: outer.Name, Line: 1, Column: 1}, "", "")
	outputs.Locate(p)
	if p.File != "f" || p.Source != "outer" || p.Traits != problem.ChosenAPI|problem.FromValues || !p.IsSecret ||
		p.Excerpt.After == "swordfish" {
		t.Errorf("%+v", *p)
	}
}

func TestALineOfABlockThatHoldsASecretIsMasked(t *testing.T) {
	for kind, want := range map[string]string{"B": "f:3:9 false f:5:9 false ", "Secret": "f:3:9 true f:5:9 true "} {
		text := "patch: |\n\n  kind: " + kind + "\n  ---\n  kind: A\n"
		outputs := &Outputs{}
		var got string
		for _, o := range outputs.ParseInline(first("f", text).Get("patch"), Reading{}).Objects {
			p := o.Root.Get("kind").Problem("", "")
			outputs.Locate(p)
			got += fmt.Sprint(p.Place, " ", p.IsSecret, " ")
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", kind, got, want)
		}
	}
}

func TestAnObjectThatCannotBeReadHasNoRoot(t *testing.T) {
	var fields []Field
	outputs := &Outputs{}
	o := outputs.AddObjects([]Object{{"A", []byte(`{"kind":"A"}`)}, {"A", []byte(`{"kind":]`)}}, func(f Field) Spot {
		fields = append(fields, f)
		return At(first("f", "a"))
	})
	for line := 1; line < 9; line++ {
		outputs.Place(problem.Place{File: o.Name, Line: line, Column: 1})
		if f := fields[line-1]; (f.Index == 1) != (line >= o.items[1].line) || f.Root.IsNull() != (f.Index == 1) {
			t.Errorf("line %d is in object %d", line, f.Index)
		}
	}
	if len(o.Objects("A")) != 1 || len(o.Objects()) != 1 || o.Objects("kind") != nil {
		t.Error(o.Objects())
	}
}

func TestWhichNodesAreEqual(t *testing.T) {
	root := first("f", "{one: 1, text: '1', empty: '', list: [], map: {}, same: {}}")
	for pair, want := range map[[2]string]bool{
		{"one", "text"}: true, {"map", "same"}: true, {"list", "map"}: false, {"empty", "list"}: false,
		{"map", "empty"}: false, {"gone", "gone"}: false, {"gone", "empty"}: false,
	} {
		if IsEqual(root.Get(pair[0]), root.Get(pair[1])) != want {
			t.Errorf("%s: want %t", pair, want)
		}
	}
}
