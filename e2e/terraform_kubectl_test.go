//go:build e2e

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"yamlsplit/internal/testkit"
)

const lateObjects = `
apiVersion: v1
kind: ConfigMap
metadata: {name: late}
data:
  url: db://${HOST}/${HOST}
  number: ${PORT}
  script: echo ${HOME} ${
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
	w := newWorkspace(t, "terraform", needsKubectl+fmt.Sprintf(`
resource "terraform_data" "cluster" { input = %q }
resource "terraform_data" "host" { input = file("host.txt") }
provider "kubectl" {
  load_config_file       = false
  host                   = terraform_data.cluster.output
  token                  = %q
  cluster_ca_certificate = file(%q)
}
`, c.url, c.token, c.file(authority))+kubectlModule.block(fromFile,
		`values = { HOST = terraform_data.host.output, PORT = sensitive(54321098) }`, `after = terraform_data.cluster`))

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
			"db://" + host + "/" + host, "54321098", "echo ${HOME} ${", "e\u0301\n\u0301 54321098 😀",
			encode("db://" + host), "/w==", fmt.Sprintf("%q", host),
		}
		if fmt.Sprintf("%q", got) != fmt.Sprintf("%q", want) {
			t.Errorf("the cluster has\n%q, not\n%q", got, want)
		}
	}
	c.requireFresh(custom[1:])
	if strings.Contains(string(w.printed), "54321098") {
		t.Errorf("a sensitive value was printed:\n%.20000s", w.printed)
	}
}

// TestFieldsAreRemovedWhoeverSetThem covers the two cases in which one way of applying would leave a field behind.
func TestFieldsAreRemovedWhoeverSetThem(t *testing.T) {
	skipIfShort(t)
	c := startFullCluster(t)
	w := newWorkspace(t, "terraform", kubectlModule.block(fromFile))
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

func TestWhatTheKubernetesProviderWouldAlterIsRefused(t *testing.T) {
	skipIfShort(t)
	startFullCluster(t)
	w := newWorkspace(t, "terraform", manifestModule.block(fromFile))
	w.give(objectsOf(t, write(t, w.dir, "late.yaml", lateObjects)))
	w.refuses("cannot apply ConfigMap/default/late as it is written")
}

// TestWaitingForRollouts plays the kubelet, for a node that exists only as an object.
func TestWaitingForRollouts(t *testing.T) {
	skipIfShort(t)
	c := startFullCluster(t)
	pipe(t, []byte(`{"apiVersion": "v1", "kind": "Node", "metadata": {"name": "one"}}`), "kubectl", "create", "-f", "-")
	objects := objectsOf(t, "-n", "default", "testdata/workloads.yaml")
	w := newWorkspace(t, "terraform", module{source: kubectlModule.source}.block(fromFile))

	for _, image := range []string{"app:1", "app:2"} {
		w.give(testkit.Lines[object](t, []byte(strings.ReplaceAll(string(jsonLines(objects)), "app:1", image))))
		ended := make(chan error)
		go func() {
			_, err := w.try("apply", "-auto-approve")
			ended <- err
		}()
		var err error
		c.await("the apply", func() bool {
			select {
			case err = <-ended:
				return true
			default:
				startOnePod(t)
				return false
			}
		})
		if err != nil {
			t.Fatalf("%v: %s", err, w.printed)
		}
		for _, o := range objects {
			status := c.live(o).at("status")
			if status["unavailableReplicas"] != nil || status["numberUnavailable"] != nil ||
				status["availableReplicas"] != status["updatedReplicas"] {
				t.Errorf("%s: the apply of %s ended at %v", o, image, status)
			}
		}
	}

	// Nothing changes in an adoption, so there is no rollout to wait for.
	adopter := newWorkspace(t, "terraform", module{source: kubectlModule.source}.block(fromFile))
	write(t, adopter.dir, "manifests.json", string(testkit.Read(t, w.dir+"/manifests.json")))
	adopter.settle()
}

func startOnePod(t *testing.T) {
	pending := run(t, "kubectl", "get", "pods", "--field-selector=status.phase=Pending", "-o", "name")
	if names := strings.Fields(string(pending)); len(names) > 0 {
		run(t, "kubectl", "patch", names[0], "--subresource=status", "-p",
			`{"status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}}`)
	}
}
