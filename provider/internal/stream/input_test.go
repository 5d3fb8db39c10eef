package stream

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"yamlsplit/internal/problem"
	"yamlsplit/terraform-provider-yamlsplit/internal/cluster"
)

const (
	aConfigMap = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {a: b}}\n"
	aSecret    = "{apiVersion: v1, kind: Secret, metadata: {name: a}, data: {a: YQ==}}\n"
)

func TestWhyAnInputIsRefused(t *testing.T) {
	named := func(field string) string {
		return strings.Replace(aConfigMap, field, strings.Fields(field)[0]+" '${A}'", 1)
	}
	unknown, sensitive := map[string]Value{"A": {IsUnknown: true}}, map[string]Value{"A": {Text: "a",
		IsSensitive: true}}
	for _, c := range []struct {
		in   Input
		want string
	}{
		{Input{YAML: aSecret, KeepSecrets: map[string][]string{"Secret": {"a"}}},
			`keep_secrets names Secret, which is not in the input; a key is written "Kind.group/namespace/name"`},
		{Input{YAML: aSecret, IgnoreFields: map[string][]string{"Pod": nil, "Secret/default/b": nil}},
			"ignore_fields names Secret/default/b, which is not in the input; did you mean Secret/default/a?"},
		{Input{YAML: aSecret, IgnoreFields: map[string][]string{"*": {"a["}}},
			`ignore_fields: "a[" is not a path such as spec.ports[0].port or metadata.labels["a.b/c"]`},
		{Input{YAML: aSecret, KeepSecrets: map[string][]string{"Secret/default/a": {"b"}}},
			`keep_secrets names "b" in Secret/default/a, which has no such secret value`},
		{Input{YAML: aConfigMap, KeepSecrets: map[string][]string{"ConfigMap/default/a": {"a"}}},
			`keep_secrets names "a" in ConfigMap/default/a, which has no such secret value`},
		{Input{YAML: named("name: a"), Values: sensitive},
			"yaml:1:52: a sensitive value cannot be part of an object's name, which every plan shows; " +
				"move it to values"},
		{Input{YAML: named("kind: ConfigMap"), Values: unknown}, "an object's name is not known yet"},
		{Input{YAML: named("apiVersion: v1"), Values: unknown}, "an object's name is not known yet"},
		{Input{YAML: strings.Replace(aConfigMap, "name: a", "name: a, namespace: '${A}'", 1), Values: unknown},
			"an object's name is not known yet"},
	} {
		_, err := Read(c.in, nil, 1)
		got := fmt.Sprint(err)
		if p, ok := errors.AsType[*problem.Problem](err); ok {
			got += "; " + p.Hint
		}
		if got != c.want {
			t.Errorf("got %s\nwant %s", got, c.want)
		}
	}
}

func TestWhatIsKnownOfEachObject(t *testing.T) {
	const text = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 1}}
---
{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: web},
  spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: all}, aggregationRule: {a: b}}
---
{apiVersion: example.org/v1, kind: Widget, metadata: {name: a}, aggregationRule: {a: b}}
---
{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.example.org},
  spec: {group: example.org, scope: Namespaced, names: {kind: Widget}}}
`
	s := read(t, Input{
		YAML: text, Namespace: "shop", CreateNamespace: true, IgnoreFields: map[string][]string{"Widget": {"a"}},
		WaitFor: map[string]string{"Widget": "General", "Widget.example.org/shop/a": "Own", "Deployment": "Available"},
	}, nil, 1)
	var got string
	for _, o := range s.Objects {
		got += fmt.Sprintf("%s at %s ignores %v, waits for %q, has its CRD: %t, if missing: %t\n",
			o.Kind, o.Place, o.Ignored, o.WaitFor, o.HasCRD, o.IfMissing)
	}
	const want = `ClusterRole at yaml:6 ignores [[rules]], waits for "", has its CRD: false, if missing: false
CustomResourceDefinition at yaml:10 ignores [], waits for "", has its CRD: false, if missing: false
Deployment at yaml:1 ignores [[spec replicas]], waits for "Available", has its CRD: false, if missing: false
HorizontalPodAutoscaler at yaml:3 ignores [], waits for "", has its CRD: false, if missing: false
Namespace at create_namespace ignores [], waits for "", has its CRD: false, if missing: true
Widget at yaml:8 ignores [[a]], waits for "Own", has its CRD: true, if missing: false
`
	if got != want {
		t.Error(got)
	}
}

func TestUnusedArgumentsAreNamed(t *testing.T) {
	s := read(t, Input{
		YAML: aConfigMap, Values: map[string]Value{"A": {}, "B": {IsSensitive: true}},
		WaitFor: map[string]string{"ConfigMap": "a", "Job": "a"},
	}, nil, 1)
	var got string
	for _, p := range s.Warnings {
		got += fmt.Sprintf("%s: %s: %s; %s\n", p.Severity, p.File, p.Message, p.Hint)
	}
	const hint = "look for a misspelt placeholder, which would be applied as it is written\n"
	if got != "warning: values: the value A is not used, because the input has no ${A}; "+hint+
		"warning: sensitive_values: the value B is not used, because the input has no ${B}; "+hint+
		`warning: wait_for: the input has no Job; a kind is written "Kind" or "Kind.group"`+"\n" {
		t.Error(got)
	}
}

func TestTheRedactorHidesEveryKindOfSecret(t *testing.T) {
	const text = `{apiVersion: example.org/v1, kind: Policy, metadata: {name: a}, note: plain-words,
  templates: [{kind: Secret, stringData: {a: in-text}, data: {b: ZW5jb2RlZC1vbmU=, c: not-base64!}}]}`
	const said = "plain-words in-text encoded-one not-base64! a-value"
	for shows, first := range map[bool]string{true: "plain-words", false: "(hidden)"} {
		s := read(t, Input{YAML: text, ShowContent: shows, Values: map[string]Value{"A": {Text: "a-value"}}}, nil, 1)
		if got := s.Redactor().Redact(said); got != first+strings.Repeat(" (hidden)", 4) {
			t.Errorf("with ShowContent %t: %s", shows, got)
		}
	}
}

func TestWhatTheStateSaysOfDrift(t *testing.T) {
	manifest, fields := []byte("{}"), &cluster.Drift{Fields: []cluster.Path{{"a"}}}
	for _, c := range []struct {
		o     cluster.Object
		drift *cluster.Drift
		want  string
	}{
		{cluster.Object{}, fields, "(left by an interrupted apply)"},
		{cluster.Object{Manifest: manifest, IsLeaving: true}, fields, "(waiting to be deleted)"},
		{cluster.Object{Manifest: manifest, Shown: "(hidden, revision 1)"}, fields, "(changed in the cluster)"},
		{cluster.Object{Manifest: manifest, Shown: `{"a":1}`}, &cluster.Drift{}, "(changed in the cluster)"},
		{cluster.Object{Manifest: manifest, Shown: `{"a":1,"b":2}`}, fields, `{"a":"(changed in the cluster)","b":2}`},
	} {
		if got := ShowDrift(&c.o, c.drift); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func TestOnlyKeptValuesMayDiffer(t *testing.T) {
	in := Input{
		YAML:        aSecret + "---\n" + strings.Replace(aConfigMap, "name: a", "name: 'a${N}'", 1),
		Values:      map[string]Value{"N": {IsUnknown: true}},
		KeepSecrets: map[string][]string{"Secret/default/a": {"a"}},
	}
	for other, want := range map[string]bool{
		strings.Replace(in.YAML, "YQ==", "Yg==", 1): true, strings.Replace(in.YAML, "a: b", "a: c", 1): false,
		"a: [": false,
	} {
		if in.DiffersOnlyInKeptValues(other) != want || !in.Values["N"].IsUnknown {
			t.Errorf("%s: want %t", other, want)
		}
	}
	if (Input{YAML: "a: ["}).DiffersOnlyInKeptValues(aSecret) {
		t.Error("a text that cannot be read equals another")
	}
}

func TestDecodeRefusesANumberThatTerraformWouldWriteOut(t *testing.T) {
	if got, err := Decode("a: 1e300\n---\nb: '12e45678'\n"); string(got) != `[{"a":1e300},{"b":"12e45678"}]` || err !=
		nil {
		t.Errorf("%s, %v", got, err)
	}
	_, err := Decode(`{"a": 12e45678}`)
	if p, _ := errors.AsType[*problem.Problem](err); p == nil ||
		p.Error()+"; "+p.Hint != "text:1:7: Terraform cannot hold this number; put it in quotes" {
		t.Error(err)
	}
}

func TestWhichFindingsWaitForAnUnknownValue(t *testing.T) {
	const text = `apiVersion: v1
kind: Secret
metadata: {name: a, labels: {a: "-"}}
stringData:
  a: "${A}\n"
  b: "b\n"
${A}: a
other: a
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: a, labels: {a: "-"}}}
`
	findings, err := read(t, Input{YAML: text, Values: map[string]Value{"A": {IsUnknown: true}}}, nil, 1).Check(0, nil)
	var got []string
	for _, p := range findings {
		got = append(got, fmt.Sprint(p.Line, " ", p.Rule))
	}
	if strings.Join(got, ", ") != "6 secret-whitespace, 8 unknown-field, 10 invalid-label" || err != nil {
		t.Error(got, err)
	}
}

func TestWhatIsShownOfASecret(t *testing.T) {
	const text = "{apiVersion: v1, kind: Secret, metadata: {name: a, annotations: {a: b}}, stringData: {a: '${A}'}}\n" +
		"---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {a: '${A}', b: c}}"
	s := read(t, Input{YAML: text, ShowContent: true, Values: map[string]Value{"A": {Text: "a"}}}, nil, 3)
	const want = `{"apiVersion":"v1","data":{"a":"${A} (filled in, revision 3)","b":"c"},"kind":"ConfigMap",` +
		`"metadata":{"name":"a","namespace":"default"}}` + "\n" +
		`{"apiVersion":"v1","data":{"a":"(hidden, revision 3)"},"kind":"Secret",` +
		`"metadata":{"annotations":{"a":"(hidden, revision 3)"},"name":"a","namespace":"default"}}`
	if got := s.Objects[0].Shown + "\n" + s.Objects[1].Shown; got != want {
		t.Error(got)
	}
}

func TestEachFileOfAFolderIsReadOnce(t *testing.T) {
	root := filepath.Join(t.TempDir(), ".hidden")
	for name, text := range map[string]string{
		"a.json": `{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a"}}`, "b.yml": aSecret,
		".c.yaml": "a: [", "d.txt": "a: [",
	} {
		if os.MkdirAll(root, 0o700) != nil || os.WriteFile(filepath.Join(root, name), []byte(text), 0o600) != nil {
			t.Fatal(name)
		}
	}
	if os.Symlink("d.txt", filepath.Join(root, "link")) != nil {
		t.Skip("there are no links here")
	}
	for path, want := range map[string]int{root: 2, filepath.Join(root, "b.yml"): 1} {
		if s := read(t, Input{Path: path}, nil, 1); len(s.Objects) != want {
			t.Errorf("%s has %d objects", path, len(s.Objects))
		}
	}
	if _, err := Read(Input{Path: filepath.Join(root, "gone")}, nil, 1); err == nil {
		t.Error("a path that does not exist was read")
	}
}

func TestOnlySplitNeedsEachKeyOnce(t *testing.T) {
	text := aSecret + "---\n" + strings.Replace(aSecret, "YQ==", "Yg==", 1)
	if _, err := Decode(text); err != nil {
		t.Error(err)
	}
	if documents, err := Split(text); err == nil {
		t.Error(documents)
	}
}
