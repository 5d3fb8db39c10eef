//go:build e2e

package e2e

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"yamlsplit/internal/testkit"
)

const allowAll = `allow_replace = ["Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "Service"]`

// replacingBlock is a givenBlock that may replace any object.
func (a applier) replacingBlock() string {
	if a == byProvider {
		return a.givenBlock(allowAll)
	}
	return a.givenBlock()
}

const lateObjects = `
apiVersion: v1
kind: ConfigMap
metadata: {name: late}
data:
  url: db://${HOST}/${HOST}
  number: ${PORT}
  script: echo ${HOME} $${HOME} $${HOST} ${
  accent: "e\u0301\n\u0301 ${PORT} 😀"
---
apiVersion: v1
kind: Secret
metadata: {name: late}
stringData: {url: "db://${HOST}"}
data: {binary: /w==}
---
apiVersion: batch/v1
kind: Job
metadata: {name: late}
spec: {template: {spec: {restartPolicy: Never, containers: [{name: c, image: app, args: ["${HOST}"]}]}}}
`

// TestOneApplyFromNothing knows neither the cluster nor the values when it plans.
func TestOneApplyFromNothing(t *testing.T) {
	c := startFullCluster(t)
	w := newWorkspace(t, "terraform", fmt.Sprintf(`
resource "terraform_data" "cluster" { input = %q }
resource "terraform_data" "host" { input = file("host.txt") }
provider "yamlsplit" {
  host                   = terraform_data.cluster.output
  token                  = %q
  cluster_ca_certificate = file(%q)
}
`, c.url, c.token, c.file(authority))+byProvider.givenBlock(
		`values = { HOST = terraform_data.host.output }`, `sensitive_values = { PORT = 54321098 }`))

	late := objectsOf(t, "-n", "default", write(t, w.dir, "late.yaml", lateObjects))
	custom := sharedCase(t, "crd.1", "default")
	schema := custom[0].at("spec")["versions"].([]any)[0].(map[string]any)
	object(schema).at("schema", "openAPIV3Schema")["description"] = strings.Repeat("Too large to annotate. ", 12000)
	w.give(append(custom, late...))
	for _, host := range []string{"first", "a\": [\\ \n${PORT} <é>"} {
		write(t, w.dir, "host.txt", host)
		t.Setenv("KUBECONFIG", "")
		t.Setenv("KUBE_CONFIG_PATH", "")
		w.settle()
		var got []string
		for _, key := range []string{"url", "number", "script", "accent"} {
			got = append(got, c.live(late[0]).text("data", key))
		}
		got = append(got, c.live(late[1]).text("data", "url"), c.live(late[1]).text("data", "binary"))
		got = append(got, flatten(c.live(late[2]))[".spec.template.spec.containers[0].args[0]"])
		want := []string{
			"db://" + host + "/" + host, "54321098", "echo ${HOME} $${HOME} ${HOST} ${", "e\u0301\n\u0301 54321098 😀",
			encode("db://" + host), "/w==", fmt.Sprintf("%q", host),
		}
		if fmt.Sprintf("%q", got) != fmt.Sprintf("%q", want) {
			t.Errorf("the cluster has\n%q, not\n%q", got, want)
		}
	}
	c.requireFresh(custom[1:])
	w.run("show")
	w.requireHidden("54321098")
}

// TestFieldsAreRemovedWhoeverSetThem has a field that another manager set too, and one too large to annotate.
func TestFieldsAreRemovedWhoeverSetThem(t *testing.T) {
	skipIfShort(t)
	c := startFullCluster(t)
	w := newWorkspace(t, "terraform", byProvider.givenBlock())
	objects := objectsOf(t, "-n", "default", write(t, w.dir, "maps.yaml", `
{apiVersion: v1, kind: ConfigMap, metadata: {name: adopted}, data: {a: kept, b: removed}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: shrunk}, data: {a: kept, b: `+strings.Repeat("x", 300000)+`}}`))
	pipe(t, objects[0].json(), "kubectl", "create", "-f", "-")
	w.give(objects)
	w.settle()
	for _, o := range objects {
		delete(o.at("data"), "b")
	}
	w.give(objects)
	w.settle()
	c.requireFresh(objects)
}

func TestFunctions(t *testing.T) {
	t.Setenv("KUBE_CONFIG_PATH", write(t, t.TempDir(), "kubeconfig", ""))
	for _, program := range []string{"terraform", "tofu"} {
		w := newWorkspace(t, program, needsProvider+`
output "decoded" { value = provider::yamlsplit::decode(file("in.yaml")) }
output "split" { value = provider::yamlsplit::split(file("in.yaml")) }
output "none" { value = provider::yamlsplit::decode("# nothing") }`)
		const secret = "# kept\napiVersion: v1\nkind: Secret\nmetadata: {name: a}\nmode: 0400\nx: |\n  ---\n"
		const others = "---\n[9007199254740993, 0.1, null, yes, {a: null, b: []}]\n--- null\n--- text\n"
		write(t, w.dir, "in.yaml", secret+others)
		w.run("apply", "-auto-approve")
		output := func(name string) []byte {
			value, err := w.command("output", "-json", name).Output()
			must(t, err)
			return value
		}
		want := strings.ReplaceAll(string(run(t, "yamlsplit", "to-json", w.dir+"/in.yaml")), "\n", ",")
		if got := string(output("decoded")); got != "["+strings.TrimSuffix(want, ",")+"]\n" {
			t.Errorf("%s decodes\n%s, not\n%s", program, got, want)
		}
		split := testkit.Lines[map[string]string](t, output("split"))[0]
		if split["Secret/a"] != secret || !strings.HasPrefix(split["document-2"], "[9007199254740993, 0.1,") {
			t.Errorf("%s splits it into %q", program, split)
		}
		write(t, w.dir, "in.yaml", "a: 1\n---\npassword: *placeholder\n")
		w.refuses("text:3:11:")
		w.requireHidden("placeholder")
	}
}

// TestMovingFromTheKubectlModule starts from the module as the last release that had it applied it.
func TestMovingFromTheKubectlModule(t *testing.T) {
	skipIfShort(t)
	const release = "138987d"
	c := startFullCluster(t)
	released := t.TempDir()
	pipe(t, run(t, "git", "-C", testkit.Root(), "archive", release, "terraform"), "tar", "-x", "-C", released)
	const chart = `data "helm_template" "web" {
  name      = "web"
  namespace = "shop"
  chart     = "./web"
}
`
	arguments := []string{
		`yaml = "${data.helm_template.web.manifest}\n---\n${file("objects.yaml")}"`, `namespace = "shop"`,
		`keep_secrets = { "Secret/shop/web" = ["password"] }`,
	}
	w := newWorkspace(t, "terraform", "")
	w.installModules(filepath.Join(released, "terraform"))
	block := byModule.block(append(arguments, `flags = ["--create-namespace"]`, "wait = false")...)
	w.configure(needsKubectl + chart + strings.Replace(block, "yamlsplit", "yamlsplit/kubectl", 1))
	must(t, os.CopyFS(filepath.Join(w.dir, "web"), os.DirFS("testdata/web")))
	objects := slices.Concat(sharedCase(t, "crd.1", "shop"), sharedCase(t, "edits.1", "shop"),
		objectsOf(t, "-n", "shop", "testdata/upgrade.1.yaml"))
	write(t, w.dir, "objects.yaml", strings.ReplaceAll(string(jsonLines(objects)), "\n", "\n---\n"))
	_, _ = w.try("apply", "-auto-approve") // a new CRD may not be served at once
	w.settle()
	objects = append(objects, secretNamed("shop", "web"))
	old := c.snapshot(objects)
	pods := func() string {
		return string(run(t, "kubectl", "-n", "shop", "get", "pods,replicasets", "-o", "jsonpath={..uid}"))
	}
	oldPods := pods()

	removed := forgetting(t, "module.app")
	w.configure(strings.Replace(byProvider.block(append(arguments, "create_namespace = true")...),
		"required_providers {", "required_providers {\nkubectl = { source = \"alekc/kubectl\" }", 1) + chart + removed)
	requireSaid(t, w.settle(), "1 added, 0 changed, 0 destroyed")
	for name, now := range c.snapshot(objects) {
		if lines := differences(essence(now), essence(old[name])); lines != nil || uid(now) != uid(old[name]) {
			t.Errorf("%s was replaced or changed: %q", name, lines)
		}
	}
	if pods() != oldPods {
		t.Error("Pods were restarted")
	}
	w.run("destroy", "-auto-approve")
	crd, keptSecret := objects[0], objects[len(objects)-1] // a StatefulSet has left a claim
	c.awaitGone(without(objects, []object{crd, keptSecret}))
}

var planObjects = flag.Int("plan-objects", 0, "how many objects TestEmptyPlanTimes plans")

// TestEmptyPlanTimes is a benchmark. It prints times, and asserts only that the plans are empty.
func TestEmptyPlanTimes(t *testing.T) {
	if *planObjects == 0 {
		t.Skip("needs -plan-objects")
	}
	startCluster(t)
	workspaces := map[string]*workspace{
		"provider": newWorkspace(t, "terraform", byProvider.givenBlock()),
		"kubectl": newWorkspace(t, "terraform", needsKubectl+`
locals { documents = split("\n", trimspace(file("objects.json"))) }
resource "kubectl_manifest" "app" {
  count     = length(local.documents)
  yaml_body = local.documents[count.index]
}`),
	}
	for name, w := range workspaces {
		var objects []object
		for i := range *planObjects {
			objects = append(objects, object{
				"apiVersion": "v1", "kind": "ConfigMap", "data": object{"a": strings.Repeat("x", 200)},
				"metadata": object{"name": fmt.Sprint(name, i), "namespace": "default"},
			})
		}
		w.give(objects)
		w.run("apply", "-auto-approve")
	}
	for range 3 {
		for name, w := range workspaces {
			start := time.Now()
			w.run("plan", "-detailed-exitcode")
			t.Logf("%s: %s", name, time.Since(start).Round(10*time.Millisecond))
		}
	}
}
