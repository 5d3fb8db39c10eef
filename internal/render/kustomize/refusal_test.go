package kustomize

import (
	"testing"

	"yamlsplit/internal/kube"
	"yamlsplit/internal/render"
)

func TestWhichPartOfAStepARefusalIsAbout(t *testing.T) {
	for _, c := range []struct {
		step, said string
		isNoTarget bool
		want       string
	}{
		{"patch {kind: A, metadata: {name: a-b}}", "a-b", true, "a-b"},
		{"patch {kind: A, metadata: {name: a-b}}", "a-b", false, "kind"},
		{"object {kind: A, metadata: {name: a-b}}", "a-b", true, "kind"},
		{"ops [{path: /a, value: long-value}, {path: /b/c}]", "/a long-value", false, "/a"},
		{"vars {a: b.c, d: b.c.e, f: longer-one, g: b.c.f}", "b.c.e b.c.f", false, "b.c.e"},
		{"vars {a: b-c}", "b-c", false, "b-c"}, {"vars {a: b/c}", "b/c", false, "b/c"},
		{"vars {a: word}", "word", false, "a"}, {"vars {a: word}", "word", true, "word"},
	} {
		if got := blame(stepsOf(c.step)[0], refusal{isNoTarget: c.isNoTarget}, c.said).Text(); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestWhyADocumentCannotBeRead(t *testing.T) {
	for text, want := range map[string]string{
		"kind: A\nmetadata: {labels: {}}": "a:2:12: this object has no metadata.name, which kustomize needs",
		"kind: A\nmetadata: {name: a}":    "a:1:1: kustomize cannot read this document",
	} {
		if p := describeUnread(render.Parse("a", []byte(text), render.Reading{}).Objects[0]); p.Error() != want {
			t.Errorf("got %s, want %s", p, want)
		}
	}
}

func TestWhichKeyCannotBeWritten(t *testing.T) {
	const message = "kustomize cannot write this object"
	for key, want := range map[string]string{
		"True": "a:1:8: " + message + ", since this key is not text", "'1'": "a:1:2: " + message,
	} {
		if p := describeUnwritable(stepsOf("object {a: 1, " + key + ": b}")[0]); p.Error() != want {
			t.Errorf("got %s, want %s", p, want)
		}
	}
}

func TestAPatchIsFoundByTheNameInARefusalIfOnlyOneHasIt(t *testing.T) {
	b := &Build{}
	b.order = stepsOf("patch {}", "patch {}", "patch {}", "patch {}", "patch {target: {}}", "object {}", "patch {}")
	for i, id := range []kube.ID{
		{Kind: "Job", Name: "a.b"}, {Kind: "Job", Name: "b"}, {Kind: "JobSet", Name: "a.b"}, {Kind: "Pod", Name: "c"},
		{Kind: "Job", Name: "b"}, {Kind: "Job", Name: "b"}, {Kind: "Pod", Name: "c"},
	} {
		b.order[i].object = &kube.Object{ID: id, Root: b.order[i].node}
	}
	for id, want := range map[string]*step{
		"Job.v1.batch/a.b.shop": b.order[0], "Job.v1.batch/b.[noNs]": b.order[1],
		"JobSet.v1.batch/a.b.shop": b.order[2], "Pod.v1.[noGrp]/c.shop": nil, "Job.v1.batch/d.shop": nil,
	} {
		if b.namedPatch("no matches for Id "+id+"; failed to find a target for Job.v1/x.y") != want {
			t.Errorf("%s is led to another patch", id)
		}
	}
}

func TestWhichFieldsChangeObjectsThatAreThere(t *testing.T) {
	for name, want := range map[string]bool{
		"patches": true, "components": true, "namespace": true, "resources": false, "configMapGenerator": false,
	} {
		if fieldNamed(name).changesObjects() != want {
			t.Errorf("%s: want %t", name, want)
		}
	}
}
