//go:build e2e

package e2e

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"yamlsplit/internal/testkit"
)

// follow runs a script in the current folder. set -e overlooks a failure before "&&", so callers check the files.
func follow(t *testing.T, script string) {
	t.Helper()
	run(t, "sh", "-ec", script)
}

func TestANewChartVersionLeavesNoDiff(t *testing.T) {
	script := recipe(t, "split.md", "A rendered chart in git")
	t.Chdir(t.TempDir())
	run(t, "helm", "create", "chart")
	// The image would otherwise follow the chart's appVersion.
	values := strings.Replace(string(testkit.Read(t, "chart/values.yaml")), `tag: ""`, `tag: "1"`, 1)
	write(t, "chart", "values.yaml", values)
	follow(t, script)
	must(t, os.CopyFS("before", os.DirFS("manifests")))

	write(t, "chart", "Chart.yaml", "{apiVersion: v2, name: chart, version: 9.9.9, appVersion: 9.9.9}")
	follow(t, script)
	if !bytes.Contains(testkit.Read(t, "all.yaml"), []byte("chart-9.9.9")) {
		t.Fatal("the version did not reach the labels")
	}
	run(t, "diff", "-r", "before", "manifests")
}

func TestHelmTakesTheRecordForComments(t *testing.T) {
	chart := filepath.Join(t.TempDir(), "chart")
	run(t, "helm", "create", chart)
	run(t, "yamlsplit", "split", "../testdata/shop.yaml", "-o", filepath.Join(chart, "templates", "upstream"),
		"-t", `{{"{{"}}{{.kind}}.yaml`)
	keys := pipe(t, run(t, "helm", "template", chart), "yamlsplit", "keys")
	if !bytes.Contains(keys, []byte("Service/shop/web\n")) || bytes.Contains(keys, []byte("document-")) {
		t.Errorf("the chart renders\n%s", keys)
	}
	write(t, chart, ".helmignore", ".yamlsplit\n")
	run(t, "helm", "lint", chart)
}

// The folder of one cluster's export applies to another, whose export then gives the same folder.
func TestAnExportMovesToAnotherCluster(t *testing.T) {
	export, apply, _ := strings.Cut(recipe(t, "split.md", "A cluster in git"), "# On the other cluster:")
	awkward := filepath.Join(testkit.Root(), "e2e", "testdata", "exported.yaml")
	shop := filepath.Join(testkit.Root(), "testdata", "shop.yaml")
	bundle := testkit.Shared(t, "corpus/argocd-install.yaml")
	t.Chdir(t.TempDir())
	settle := func(t *testing.T) {
		run(t, "kubectl", "wait", "-n", "moved", "--timeout=2m", "--for=create", "pod/db-0", "endpoints/headless")
		run(t, "kubectl", "wait", "-n", "moved", "--timeout=2m", "--for=jsonpath={.status.phase}=Bound", "pvc/files")
	}
	t.Run("export", func(t *testing.T) {
		startFullCluster(t)
		run(t, "kubectl", "apply", "-f", awkward)
		argo := run(t, "yamlsplit", "split", "--stdout", bundle, "-n", "argocd", "--create-namespace")
		pipe(t, argo, "kubectl", "apply", "--server-side", "-f", "-")
		settle(t)
		follow(t, export)
		must(t, os.CopyFS("first", os.DirFS("cluster")))

		// All that was applied, the Namespace argocd, and the claim of the StatefulSet db.
		want := len(objectsOf(t, awkward, bundle)) + 2
		if got := objectsOf(t, "cluster"); len(got) != want {
			t.Errorf("the folder has %d objects, want %d: %v", len(got), want, got)
		}
	})
	t.Run("apply", func(t *testing.T) {
		startFullCluster(t)
		follow(t, apply)
		settle(t)
		follow(t, export)
		run(t, "diff", "-r", "first", "cluster")

		run(t, "yamlsplit", "split", shop, "-o", "shop", "--number", "--kustomization")
		follow(t, "yamlsplit split --stdout shop | kubectl apply -f -")
		run(t, "kubectl", "get", "-n", "shop", "service/web")
	})
}

func TestKustomizationListsWhatKustomizeTakes(t *testing.T) {
	const object = "apiVersion: example.org/v1\nkind: A\nmetadata: {name: a}\n"
	with := func(old, replacement string) string { return strings.Replace(object, old, replacement, 1) }
	list := func(items string) string { return with("kind: A", "kind: AList\nitems: "+items) }
	for _, text := range []string{
		object, with("name: a", "name: 1"), with("name", "generateName"), with("name: a", ""),
		with("}", ", annotations: [a]}"), with("}", ", labels: {a: 1}}"),
		object + "a: {80: x}", object + "a: {true: x}", object + "a: {y: x}", object + "a: {'80': x}",
		object + "a: 1\na: 1", object + "a: .inf", object + "a: !Ref b", object + `a: "\/"`, object + "a: \"b\n----\"",
		object + "a: &a {b: 1}\nc: {<<: *a}", object + "items: [a]", "%YAML 1.1\n---\n" + object,
		object + "---\na: 1", object + "---\n" + with("}", ", namespace: default}"),
		object + "---\n" + with("}", ", namespace: other}"),
		list("[a]"), list("[{apiVersion: v1, kind: A, metadata: {name: a}}]"), list("[{metadata: {name: a}}]"),
	} {
		dir := t.TempDir()
		input := write(t, dir, "in.yaml", text+"\n")
		write(t, dir, "kustomization.yaml", "resources: [in.yaml]")
		theirs := exec.Command("kustomize", "build", dir).Run()
		out, ours := exec.Command("yamlsplit", "split", input, "--keep-lists", "--kustomization", "--dry-run",
			"-o", filepath.Join(dir, "out"), "-t", "all.yaml").CombinedOutput()
		if (ours == nil) != (theirs == nil) || ours != nil && !regexp.MustCompile("kustomize|JSON").Match(out) {
			t.Errorf("%q: kustomize gives %v, and split %v: %s", text, theirs, ours, out)
		}
	}
}
