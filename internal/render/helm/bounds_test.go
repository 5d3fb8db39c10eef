package helm

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"yamlsplit/internal/schema/lifecycle"
)

func TestHelmIsToldOfTheKindsThatAReleaseServes(t *testing.T) {
	release, _ := lifecycle.ParseRelease("1.27")
	served := servedAPIs(release)
	for api, want := range map[string]bool{
		"batch/v1/CronJob": true, "batch/v1": true, "batch/v1beta1/CronJob": false,
		"resource.k8s.io/v1/ResourceClaim": false, "resource.k8s.io/v1alpha2/ResourceClaim": false,
	} {
		if _, isServed := slices.BinarySearch(served, api); isServed != want {
			t.Errorf("%s is served: %t", api, isServed)
		}
	}
	const question = "{{ .Capabilities.APIVersions.Has `a` }}"
	if !asksCluster([]byte(question), false) || asksCluster([]byte(question), true) {
		t.Error("a question about APIs is open only while they are not known")
	}
}

func TestHelmGetsNoSettingThatLeadsToACluster(t *testing.T) {
	got := offline([]string{"A=a", "KUBERNETES_SERVICE_HOST=a", "HELM_KUBETOKEN=a"}, "")
	const want = "A=a KUBECONFIG=no-kubeconfig HELM_NO_PLUGINS=1 HELM_DEBUG=false HELM_DRIVER=secret"
	if strings.Join(got, " ") != want || firstLine("\n a b\nc") != "a b" {
		t.Error(got)
	}
}

func TestArchivesAreSearchedForSchemasOnlySoDeep(t *testing.T) {
	text := archive("db/values.schema.json", "{}")
	for depth := 1; depth <= mostNested+1; depth++ {
		chart := inChart(t, files{"charts/db.tgz": text, "files/db.tgz": archive(valuesSchema, `{"$ref": "a"}`)})
		if chart.contents().hasRemoteSchema() != (depth > mostNested) {
			t.Errorf("at a depth of %d", depth)
		}
		text = archive("db/charts/db.tgz", text)
	}
}

func TestAChartIsTooLargeOnlyOverALimit(t *testing.T) {
	for c, want := range map[*contents]bool{
		{size: 100 << 20, files: make([]copiedFile, 50_000)}: false,
		{size: 100<<20 + 1}: true, {files: make([]copiedFile, 50_001)}: true,
	} {
		if c.isTooLarge() != want {
			t.Errorf("%d bytes in %d files", c.size, len(c.files))
		}
	}
	chart := inChart(t, files{"templates/a.yaml": "a"})
	if size := chart.contents().size; size != int64(len(chartYAML))+1+4096 {
		t.Errorf("the files and one folder take %d bytes", size)
	}
	if err := os.Truncate(filepath.Join(chart.Folder, "templates", "a.yaml"), largestChart); err != nil {
		t.Fatal(err)
	}
	r := fakeHelm(t, "exit 1").Start(open(chart.Folder).Defaults())
	if err := r.Finish(); err != nil || len(r.Unchecked) != 1 ||
		r.Unchecked[0].Detail != "it is over the limit of 100 MiB or 50,000 files" {
		t.Error(r.Unchecked, err)
	}
}

func TestACopyFailsIfAFileCannotBeReadOrWritten(t *testing.T) {
	chart := inChart(t, files{"templates/a.yaml": "a"})
	listed, file := chart.contents(), filepath.Join(chart.Folder, "templates", "a.yaml")
	if listed.copyTo(file, nil) == nil || os.Remove(file) != nil || listed.copyTo(t.TempDir(), nil) == nil {
		t.Error("a part of the chart would be missing")
	}
}

func TestWhichValuesOfAReleaseAreSecret(t *testing.T) {
	encoded := base64.StdEncoding.EncodeToString([]byte("in-base64"))
	chart := inChart(t, files{
		"templates/a.yaml": "# in-the-template",
		"values.yaml": "a: eight-ch\nb: seven-c\nc: in-base64\nd: not-encoded\ne: in-the-template\nkind: some-kind\n" +
			"f: elsewhere\nlist: [in-a-list]\npassword: hunter2\n",
	})
	r := answered(chart, "---\n# Source: c/templates/a.yaml\napiVersion: v1\nkind: Secret\nmetadata: {name: a}\n"+
		"stringData: {a: eight-ch, b: seven-c, e: in-the-template, kind: some-kind, list: in-a-list}\n"+
		"data: {c: "+encoded+", d: not-encoded}\n", "")
	hidden := r.credentials()
	for text, want := range map[string]bool{
		"eight-ch": true, "in-base64": true, encoded: true, "not-encoded": true, "in-a-list": true, "hunter2": true,
		"seven-c": false, "in-the-template": false, "some-kind": false, "elsewhere": false,
	} {
		if got := hidden.Replace(text, "?"); (got == "?") != want {
			t.Errorf("%s is shown as %s", text, got)
		}
	}
	for length, end := range map[int]string{300: "", 301: "..."} {
		if got := r.fromHelm(strings.Repeat("é", length)); got != strings.Repeat("é", 300)+end {
			t.Errorf("%d letters give %s", length, got)
		}
	}
}

func TestAnAddressInARegistryMayEndInASlash(t *testing.T) {
	if got := InRegistry("oci://registry.example/charts/web/"); got.Name != "web" ||
		got != InRegistry("oci://registry.example/charts/web") {
		t.Error(got)
	}
}
