package inspect

import (
	"encoding/base64"
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"yamlsplit/internal/check/rule"
	"yamlsplit/internal/pipeline"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/schema/lifecycle"
	"yamlsplit/internal/testkit/transcripts"
)

var update = flag.Bool("update", false, "rewrite testdata/messages.txtar")

var messages = map[*testing.T]map[string]bool{}

// findings also has all that they say compared with testdata/messages.txtar, when the test ends.
func findings(t *testing.T, input string) []*problem.Problem {
	t.Helper()
	if messages[t] == nil {
		messages[t] = map[string]bool{}
		t.Cleanup(func() {
			all := strings.Join(slices.Sorted(maps.Keys(messages[t])), "")
			transcripts.Expect(t, "internal/check/inspect/testdata/messages.txtar", *update, all)
		})
	}
	found, err := Streams(&pipeline.Options{
		Sources:         []pipeline.Source{pipeline.FromReader("f", strings.NewReader(input))},
		MaxDocumentSize: 1 << 24, Workers: 2,
		Warn: func(*problem.Problem) {}, Progress: func(int) {},
	}, rule.NewCluster(lifecycle.Newest), nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range found {
		messages[t][fmt.Sprintf("%s: %s [%s]\n  hint: %s\n", p.Severity, p.Redacted().Message, p.Rule, p.Hint)] = true
	}
	return found
}

// object takes three lines.
func object(apiVersion, kind, metadata string) string {
	return fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {%s}\n", apiVersion, kind, metadata)
}

var (
	secret    = object("v1", "Secret", "name: a")
	configMap = object("v1", "ConfigMap", "name: a")
	other     = object("v1", "ConfigMap", "name: b")
	widget    = object("example.org/v1", "Widget", "name: a")
	container = object("v1", "Pod", "name: a") + "spec:\n  containers:\n  - name: a\n    " // goes on at line 7
	// These lines complete an object, or the container.
	image    = "\n    image: a"
	headless = "spec: {clusterIP: None}"
	podSpec  = "spec: {restartPolicy: Never, containers: [{name: a, image: a}]}"
	jobSpec  = "spec: {template: {" + podSpec + "}}"
)

func asJSON(name string) string {
	return `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"` + name + "\"}}\n"
}

func TestRules(t *testing.T) {
	long := func(n int) string { return strings.Repeat("a", n) }
	encoded := func(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }
	// Each want lists rule:line, with "?" after a warning.
	for _, c := range []struct{ input, want string }{
		{"a: 1\nb: 1\na: 2\nb: 1\n", "duplicate-key:3 duplicate-key:4?"},
		{configMap + other, "duplicate-key:4"},
		{object("v1", "Service", `name: "{{ .Release.Name }}"`) + headless, "unrendered-template:3"},
		{container + "image: a:{{ .Values.tag }}", "unrendered-template:7"},
		{container + "workingDir: /{{ .Values.tag }}" + image, "unrendered-template:7?"},
		{container + "args: ['{{ .Labels.x }}']" + image, ""},
		{configMap + "data: {a: '{{ .Values.a }}'}", ""},

		{secret + "stringData: {a: ' x', b: \"x\\ny\\n\", c.pem: \"x\\n\", d: x}", "secret-whitespace:4"},
		{secret + "data:\n  a: " + encoded("x\r\n") + "\n  b: " + encoded("\x00\xFF\n"), "secret-whitespace:5"},
		{secret + "data:\n  a: aGk\n  b: \"aG\\nk=\"\n  c: 12\n  d: null", "secret-base64:5 field-type:7"},
		{secret + "data: {a: 'ENC[x]'}\nsops: {mac: x}", ""},
		{configMap + "binaryData: {a: aGk}", "field-type:4"},

		{configMap + "---\n" + configMap, "duplicate-resource:5?"},
		{strings.Repeat("---\n"+object("batch/v1", "Job", "generateName: a-")+jobSpec+"\n", 2), ""},
		{"kind: A\n---\n[1]\n---\n" + configMap, "not-kubernetes:1 not-kubernetes:3"},
		{"a: 1\n---\nb: 2\n", ""},
		{"apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n", ""},

		{container + "ports: [{containerPort: 80.0}, {containerPort: 3000000000}]" + image, "field-type:7"},
		{container + "tty: 'yes'\n    stdin: null\n    args: a" + image, "field-type:7 field-type:9"},
		{container + "resources: {limits: {cpu: 0.5, memory: 1GB}}" + image, "field-type:7"},
		{object("example.org/v1", "Widget", "name: a, labels: {sha: 4410e21}") + "spec: {any: 1}", "field-type:3"},
		{"kind: List\nitems:\n- " + asJSON("a") + "- {apiVersion: v1, kind: Secret, metadata: {name: 1}}",
			"field-type:4"},

		{object("rbac.authorization.k8s.io/v1", "Role", "name: 'a:B'"), ""},
		{object("apps/v1", "StatefulSet", "name: a.b"), "missing-field:1 invalid-name:3"},
		{object("batch/v1", "CronJob", "name: "+long(53)) +
			"spec: {schedule: '@daily', jobTemplate: {" + jobSpec + "}}",
			"invalid-name:3"},
		{object("v1", "Service", "name: 1a") + headless, "invalid-name:3?"},
		{object("v1", "Service", "") + headless, "invalid-name:1"},
		{object("v1", "Namespace", "name: a, namespace: B"), ""},
		{object("v1", "Secret", "name: a, namespace: B"), "invalid-name:3"},
		{object("v1", "Secret", "name: a, generateName: A-b-"), "invalid-name:3"},
		{object("v1", "Secret", "generateName: a."), "invalid-name:3"},
		{object("v1", "LimitRange", ""), ""},
		{object("v1", "Secret", "Name: a"), "unknown-field:3"},
		{configMap + "data: {a/b: x, c: x}\nbinaryData: {c: ''}", "invalid-name:4 invalid-name:5"},
		{object("v1", "Secret", "name: a, labels: {a: 1.0+x, A.org/b: c}, annotations: {A.org/b: 1.0+x}"),
			"invalid-label:3 invalid-label:3"},

		{configMap + "data: {a: " + long(1<<20+1) + "}", "too-large:4"},
		{configMap + "data: {a: " + long(1<<20) + "}", "too-large:1?"},
		{object("v1", "Secret", "name: a, annotations: {a: "+long(1<<18)+"}"), "too-large:3"},
		{configMap + "data: {a: '" + strings.Repeat(`"`, 1<<20) + "'}", "too-large:1?"},
		{widget + "spec: " + long(3<<19), "too-large:1"},
		{container + "workingDir: " + long(3<<19) + image, "too-large:1"},
		{container + "workingDir: " + long(1<<20) + image, "too-large:1?"},
		{configMap + "data: {a: '" + strings.Repeat("<", 50_000) + "'}", "too-large:1?"},

		{secret + "data: {a: 'ENC[" + long(1<<21) + "]'}\nsops: {mac: x}", ""},
		{container + "image: a:1+b", "invalid-image:7"},
		{object("authorization.k8s.io/v1", "SelfSubjectRulesReview", "") + "spec: {namespace: a}", ""},
		{configMap + "binaryData: {a: " + encoded(long(1<<20+1)) + "}", "too-large:4"},

		{configMap + "...\n" + other, "kubectl-misreads:5"},
		{configMap + "...\n---\n" + other, ""},
		{"%YAML 1.2\n---\n" + configMap, "kubectl-misreads:1"},
		{"--- " + asJSON("a"), "kubectl-misreads:1"},
		{asJSON("a") + asJSON("b"), ""},
		{"---\n" + asJSON("a") + asJSON("b"), "kubectl-misreads:3"},
		{asJSON("a") + asJSON("b") + "---\n" + asJSON("c"), "kubectl-misreads:3"},
		{configMap + "\uFEFF---\n" + other, "kubectl-misreads:4"},
		{"\uFEFF---\n" + other, ""},
		{strings.ReplaceAll(configMap+"---\n"+other, "\n", "\r"), "kubectl-misreads:4"},
		{configMap + "data:\n  a: 'x\n-----END'\n", "kubectl-misreads:6"},
		{widget + "items: [a]", "kubectl-misreads:4"},
		{"a: 1\n...\nb: 2\n", ""},

		{container + "$patch: delete\n    imag: a", "unknown-field:8"},
		{container + "env:\n    - name: A\n    - name: A" + image, "duplicate-env:9?"},
		{widget + "spec:\n  defaultMode: 0644\n  mode: off\n  on: 1\n  id: 0123",
			"ambiguous-scalar:6? ambiguous-scalar:7? ambiguous-scalar:8?"},
		{widget + "spec:\n  a: 1\n  <<: {a: 2}\n  password: !x y", "ambiguous-scalar:5? ambiguous-scalar:7?"},
		{container + "image: no", "field-type:7"},

		{container + "imag: a # yamlsplit:ignore unknown-field -- why\n    tag: b", "unknown-field:8"},
		{container + "# yamlsplit:ignore field-type, unknown-field\n    # more\n    imag: a\n    tag: b",
			"unknown-field:10"},
		{container + "imag: a # yamlsplit:ignore field-type", "unknown-field:7"},
		{configMap + "--- # yamlsplit:ignore duplicate-resource\n" + configMap, ""},
		{configMap + "data:\n  a: |\n    # yamlsplit:ignore whatever\n", ""},
		{container + "workingDir: |-\n      # yamlsplit:ignore unknown-field\n    imag: a", "unknown-field:9"},
		{secret + "stringData:\n  a: | # yamlsplit:ignore secret-whitespace\n    x\n", ""},
		{"kind: List\nitems:\n- " + asJSON("a") + "# yamlsplit:ignore invalid-name\n- " + asJSON("B"), ""},
	} {
		var got []string
		for _, p := range findings(t, c.input) {
			mark := map[problem.Severity]string{problem.Warning: "?"}[p.Severity]
			got = append(got, fmt.Sprintf("%s:%d%s", p.Rule, p.Line, mark))
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%.300q: got %v, want %s", c.input, got, c.want)
		}
	}
}

func TestNoFindingShowsASecret(t *testing.T) {
	for _, input := range []string{
		secret + "data: {a: HIDDEN!, b: 7777777, c: 0777777}",
		secret + "stringData: {a: 'HIDDEN ', b: 7777777, c: [HIDDEN], d: {HIDDEN}, e: !HIDDEN x}",
		secret + "stringData:\n  a: HIDDEN\n  a: HIDDEN2\n  HIDDEN HIDDEN: x",
		secret + "stringData: HIDDEN",
		secret + "stringData:\n  a: |\n    x\n---\ntoken: HIDDEN\nkind: Config",
		strings.Repeat(`{"apiVersion":"v1","kind":"Secret","metadata":{"name":"A"},"stringData":{"a":"HIDDEN"}}`, 2),
		"kind: List\nitems: [{apiVersion: v1, kind: Secret, data: {a: HIDDEN}}, " +
			"{apiVersion: v1, kind: Pod, metadata: {name: A}}]",
	} {
		found := findings(t, input)
		for _, p := range found {
			if text := fmt.Sprintf("%#v", *p); strings.Contains(text, "HIDDEN") || strings.Contains(text, "777777") {
				t.Errorf("%q: %s", input, text)
			}
		}
		if len(found) == 0 {
			t.Errorf("%q has no findings", input)
		}
	}
}

func TestFindingsAmongObjectsAreBounded(t *testing.T) {
	const mostInFile = 10_000
	got := findings(t, strings.Repeat("--- 1\n", 3*mostInFile)+"---\n"+configMap)
	if want := 2 * mostInFile; len(got) != want || got[want-1].Line != mostInFile {
		t.Errorf("got %d findings, want two rules' first %d", len(got), mostInFile)
	}
}
