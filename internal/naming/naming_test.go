package naming

import (
	"slices"
	"strings"
	"testing"

	"yamlsplit/internal/document"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/split"
	"yamlsplit/internal/testkit"
)

// Users have the names in these two tests in their repositories. Never change an expectation.

func TestPortable(t *testing.T) {
	for name, want := range map[string]string{
		"role-shop:reader.yaml":            "role-shop_reader.yaml",
		"a/../b\\c\n\u202E.yaml":           "a_.._b_c__.yaml",
		"..":                               "__",
		"ends .":                           "ends__",
		"NUL.yaml":                         "_NUL.yaml",
		"com1":                             "_com1",
		"common.yaml":                      "common.yaml",
		".git":                             "_.git",
		".yamlsplit":                       "_.yamlsplit",
		"e\u0301.yaml":                     "é.yaml",
		strings.Repeat("é", 200) + ".yaml": strings.Repeat("é", 120) + "_6200d298.yaml",
	} {
		if got := Portable(name); got != want || Portable(got) != got {
			t.Errorf("%q: got %q, want %q", name, got, want)
		}
	}
}

func TestDefaultNamesInAnyOrder(t *testing.T) {
	type named struct {
		kube.ID
		want string
	}
	all := []named{
		{kube.ID{Kind: "Pod", Namespace: "dev", Name: "only"}, "pod-only.yaml"},
		{kube.ID{Kind: "Pod", Namespace: "dev", Name: "web"}, "pod-web_dev.yaml"},
		{kube.ID{Kind: "Pod", Namespace: "prod", Name: "web"}, "pod-web_prod.yaml"},
		{kube.ID{Kind: "Gateway", Group: "a.org", Namespace: "dev", Name: "in"}, "gateway-in_dev_a.org.yaml"},
		{kube.ID{Kind: "Gateway", Group: "b.org", Namespace: "dev", Name: "in"}, "gateway-in_dev_b.org.yaml"},
		{kube.ID{Kind: "Role", Name: "a:b"}, "role-a_b_e1c7964b.yaml"},
		{kube.ID{Kind: "Role", Name: "A_b"}, "role-A_b_78130b98.yaml"},
		{kube.ID{Kind: "Job", Name: "run-", Generated: true}, "job-run-_1.yaml"},
		{kube.ID{Kind: "Job", Name: "run-", Generated: true}, "job-run-_2.yaml"},
		{kube.ID{}, "document-7.yaml"},
	}
	g := testkit.NewGenerator(9)
	for range 20 {
		g.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
		var candidates []Candidate
		var want []string
		for _, n := range all {
			c := Candidate{ID: n.ID, Number: 7, Distinct: n.Key()}
			if n.Generated {
				c.Distinct = n.want
			}
			candidates, want = append(candidates, c), append(want, n.want)
		}
		if got := DefaultNames(candidates, ".yaml"); !slices.Equal(got, want) {
			t.Fatalf("got  %q\nwant %q", got, want)
		}
	}
}

func object(t *testing.T, text string) *kube.Object {
	t.Helper()
	piece, _ := split.New(strings.NewReader(text), len(text)).Next()
	doc, prob := new(document.Parser).Parse(document.Input{Piece: piece})
	if prob != nil {
		t.Fatal(prob)
	}
	return &kube.Object{ID: kube.Identify(doc.Root), Root: doc.Root}
}

func TestPathTemplates(t *testing.T) {
	t.Setenv("STAGE", "dev")
	o := object(t, "{apiVersion: apps/v1, kind: Pod, port: 80, "+
		"metadata: {name: ../a.b, labels: {app.io/name: hello wORLD-x}}}")
	for text, want := range map[string]string{
		`{{.kind | lower}}/{{.metadata.name}}.yaml`:                        "pod/.._a.b.yaml",
		`{{.metadata.namespace}}/{{.apiVersion}}`:                          "apps_v1",
		`{{printf "%s/%d" .kind .port}}`:                                   "Pod/80",
		`{{.metadata.namespace | default "cluster/wide"}}/x`:               "cluster/wide/x",
		`{{.apiVersion | replace "/" "-" | upper}}`:                        "APPS-V1",
		`{{.metadata.labels | index "app.io/name" | title}}`:               "Hello World-X",
		`x{{.metadata.annotations | indexOrEmpty "a"}}{{.a.b.c}}`:          "x",
		`{{.metadata.name | dottodash}}{{.metadata.name | dottounder}}`:    "--_a-b___a_b",
		`{{.metadata.name | alphanumify}}{{"a-b.c" | alphanumdash}}`:       "aba-bc",
		`{{.kind | trimPrefix "P" | trimSuffix "d"}}{{" x " | trim}}`:      "ox",
		`{{env "stage"}}{{.port | str}}{{.kind | required | lowercase}}`:   "dev80pod",
		`{{.kind | sha1sum}}`:                                              "b26113ad549eb06f41cc5696ddfb05565bdb0359",
		`{{if eq .apiVersion "apps/v1"}}apps/{{end}}{{.kind | uppercase}}`: "apps/POD",
		`{{.missing | required}}`:                                          "",
		`{{.missing}}.yaml`:                                                "",
	} {
		template, err := NewPathTemplate(text)
		if err != nil {
			t.Fatal(err)
		}
		if got, prob := template.Path(o); got != want || (prob != nil) != (want == "") {
			t.Errorf("%s: got %q (%v), want %q", text, got, prob, want)
		}
	}
}
