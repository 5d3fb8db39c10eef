package cluster

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

func decode(text string) map[string]any { return (&Object{Manifest: []byte(text)}).Content() }

// Users' clusters hold these tokens. With others, every object would lose its owner.
func TestTokensNeverChange(t *testing.T) {
	ref := Ref{"apps/v1", "Deployment", "shop", "web"}
	got := (Owner{Name: "app"}).token(ref) + " " + (Owner{"app", "ABC"}).token(ref)
	if got != "9c20146482843d25 7fbe5bb674440c50" {
		t.Error(got)
	}
}

func TestIgnoredFieldsKeepTheirLiveValues(t *testing.T) {
	for _, c := range []struct{ path, previous, wanted, live, result string }{
		{"a.b", `{"a":{"b":1}}`, `{"a":{"b":1}}`, `{"a":{"b":5}}`, `{"a":{"b":5}}`},
		{"a.b", `{"a":{"b":1}}`, `{"a":{"b":2}}`, `{"a":{"b":5}}`, `{"a":{"b":2}}`},
		{"a.b", `{"a":{"b":1}}`, `{"a":{}}`, `{"a":{"b":5}}`, `{"a":{"b":5}}`},
		{"a.b", `{"a":{"b":1}}`, `{"a":{"b":1}}`, `{"a":{}}`, `{"a":{}}`},
		{"a.b", `{}`, `{"a":{"b":1}}`, `{}`, `{"a":{"b":1}}`},
		{`a[*]["b.c"]`, `{}`, `{"a":[{},{}]}`, `{"a":[{"b.c":1}]}`, `{"a":[{"b.c":1},{}]}`},
		{"a[3]", `{}`, `{"a":[1]}`, `{"a":[0,0,0,0]}`, `{"a":[1]}`},
	} {
		path, err := ParsePath(c.path)
		wanted := decode(c.wanted)
		leaveToOthers(wanted, decode(c.previous), decode(c.live), path)
		if got := string(ToJSON(wanted)); got != c.result || err != nil {
			t.Errorf("%v gives %s (%v)", c, got, err)
		}
	}
	for _, text := range []string{"", "a..b", "a[", "a[b]", ".a"} {
		if _, err := ParsePath(text); err == nil {
			t.Errorf("%q is taken for a path", text)
		}
	}
}

func TestLastAppliedHoldsNoSecretAndFits(t *testing.T) {
	for kind, value := range map[string]string{"Secret": "dGlnZXI=", "ConfigMap": strings.Repeat("x", 300_000)} {
		manifest := &unstructured.Unstructured{Object: decode(`{"metadata": {}, "data": {"a": "` + value + `"}}`)}
		text := lastApplied(manifest, Ref{"v1", kind, "shop", "a"})
		if !json.Valid([]byte(text)) || !strings.Contains(text, `"data":{"a":""}`) {
			t.Errorf("%.200s", text)
		}
	}
}

func TestAFieldOfALaterReleaseIsPatched(t *testing.T) {
	spec := func(fields string) []byte { return []byte(`{"spec": {"later": {` + fields + `}}}`) }
	old := spec(`"gone": 1, "inner": {"list": [{"a": 1}]}`)
	wanted := spec(`"inner": {"list": [{"a": 2}]}`)
	_, patch, err := threeWayPatch(Ref{APIVersion: "v1", Kind: "Service"}, old, wanted, old)
	if want := `{"spec":{"later":{"gone":null,"inner":{"list":[{"a":2}]}}}}`; string(patch) != want || err != nil {
		t.Errorf("%s, %v", patch, err)
	}
}

func TestARefusalQuotesNoOldValues(t *testing.T) {
	spec := field.NewPath("spec")
	refusal := apierrors.NewInvalid(schema.GroupKind{Kind: "Job"}, "a", field.ErrorList{
		field.Invalid(spec, map[string]string{"old": "tiger"}, "field is immutable"),
		field.Invalid(spec, `{"old": "tiger"}`, "unknown field"),
		field.Forbidden(spec, "may not change\n@@ -1 +1 @@\n- tiger"),
		field.Forbidden(spec, "may not change\n  core.PersistentVolumeClaimSpec{\n- tiger"),
		field.Invalid(spec, "5Gi", "too large"),
	})
	const want = `spec: field is immutable; spec: unknown field; spec: Forbidden: may not change; ` +
		`spec: Forbidden: may not change; spec: Invalid value: "5Gi": too large`
	if got := Reason(refusal); got != want {
		t.Error(got)
	}
}

func TestWhatCanBlockRequestsIsAppliedLast(t *testing.T) {
	want := []string{
		"node.k8s.io/v1 RuntimeClass", "apps/v1 Deployment", "example.org/v1 Database",
		"admissionregistration.k8s.io/v1 ValidatingWebhookConfiguration",
	}
	var objects []*Object
	for _, text := range slices.Backward(want) {
		apiVersion, kind, _ := strings.Cut(text, " ")
		objects = append(objects, &Object{Key: text, Ref: Ref{APIVersion: apiVersion, Kind: kind}})
	}
	var got []string
	for _, step := range inInstallOrder(objects) {
		got = append(got, step[0].Key)
	}
	if !slices.Equal(got, want) {
		t.Errorf("the order is %q", got)
	}
}
