//go:build e2e

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"yamlsplit/internal/testkit"
)

// buildProvider returns a folder that has the provider of an earlier commit.
func buildProvider(t *testing.T, commit string) string {
	source, folder := t.TempDir(), t.TempDir()
	pipe(t, run(t, "git", "-C", testkit.Root(), "archive", commit), "tar", "-x", "-C", source)
	run(t, "go", "build", "-C", filepath.Join(source, "provider"), "-o", folder, ".")
	return folder
}

// useProvider initialises the workspace again, with the provider in a folder.
func (w *workspace) useProvider(folder string) {
	w.t.Setenv("PATH", folder+string(os.PathListSeparator)+os.Getenv("PATH"))
	must(w.t, os.Remove(filepath.Join(w.dir, ".terraform.lock.hcl")))
	must(w.t, os.RemoveAll(filepath.Join(w.dir, ".terraform", "providers")))
	w.run("init", "-plugin-dir", w.providers())
}

// TestCarryingOnFromRelease030 starts from the state and the labels that that release's provider left.
func TestCarryingOnFromRelease030(t *testing.T) {
	skipIfShort(t)
	current, err := exec.LookPath("terraform-provider-yamlsplit")
	must(t, err)
	released := buildProvider(t, "c4d5369")
	startFullCluster(t).runPods()
	s := scene{newWorkspace(t, "terraform", needsProvider), "old"}
	s.useProvider(released)
	configure := func(password, own string) {
		secret := "---\n{apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {password: " + password + "}}\n"
		jobs := jobText("seed", "good", "helm.sh/hook: post-install") +
			edited(jobText("once", "good", ""), "backoffLimit", "ttlSecondsAfterFinished")
		const keep = `keep_secrets = { "Secret/old/a" = ["password"] }`
		s.set(s.app("one", secret+claimText+deploymentText+jobs+own, keep),
			s.app("two", configMapText("two")+configMapText("shared"), "depends_on = [yamlsplit_manifests.one]"))
	}
	own := configMapText("shared") + configMapText("pruned")
	configure("first-placeholder", own)
	s.settle()
	state, err := s.command("state", "pull").Output()
	must(t, err)
	configure("second-placeholder", own+configMapText("unrecorded"))
	s.settle()
	s.run("state", "push", "-force", write(t, s.dir, "old.json", string(state)))
	s.kubectl("wait", "--for=delete", "job/once")
	names := []string{"secret/a", "pvc/data", "deployment/web", "job/seed", "configmap/shared", "configmap/two"}
	old := s.uids(names...)

	s.useProvider(filepath.Dir(current))
	configure("third-placeholder", configMapText("shared"))
	s.requirePlanned(
		"one: adopt ConfigMap/old/shared", "one: delete ConfigMap/old/pruned", "one: delete ConfigMap/old/unrecorded")
	s.settle()
	s.requireSame(old, names...)
	s.requireGone("configmap/pruned", "configmap/unrecorded")
	s.requireRuns("once", 1)
	requireSaid(t, s.kubectl("get", "secret/a", "-o", "jsonpath={.data.password}"), encode("first-placeholder"))
	s.run("destroy", "-auto-approve")
	s.requireGone("deployment/web", "job/seed", "configmap/shared", "configmap/two")
}

func TestAStateStopsInAnotherCluster(t *testing.T) {
	skipIfShort(t)
	var staging scene
	var kubeconfigs []string
	for _, value := range []string{"production", "staging"} {
		kubeconfigs = append(kubeconfigs, startCluster(t).file("kubeconfig"))
		staging = scene{newWorkspace(t, "terraform", needsProvider), "shop"}
		staging.set(staging.app("app", edited(configMapText("a"), "one", value)))
		staging.settle()
	}
	t.Setenv("KUBE_CONFIG_PATH", kubeconfigs[0])
	staging.failsToApply("made for another cluster")
	staging.fails([]string{"destroy", "-auto-approve"}, []string{"made for another cluster"})
	staging.fails([]string{"destroy", "-auto-approve", "-refresh=false"}, []string{"made for another cluster"})
	startCluster(t)
	staging.settle()
	requireSaid(t, staging.kubectl("get", "configmap/a", "-o", "jsonpath={.data.a}"), "staging")
}

// TestMovingFromOtherResources follows the manual's recipes.
func TestMovingFromOtherResources(t *testing.T) {
	skipIfShort(t)
	const manifest = `merge(yamldecode(file("web/templates/web.yaml")),
  {metadata = {name = "web", namespace = "shop"}})`
	for _, from := range []struct{ address, block, recipe string }{
		{"helm_release.web", `provider "helm" {}
resource "helm_release" "web" {
  name      = "web"
  namespace = "shop"
  chart     = "./web"
}`, recipe(t, "terraform.md", "A Helm chart")},
		{"kubectl_manifest.app", `resource "kubectl_manifest" "app" { yaml_body = yamlencode(` + manifest + `) }`,
			recipe(t, "terraform.md", "Applying manifests")},
		{"kubernetes_manifest.app", `resource "kubernetes_manifest" "app" { manifest = ` + manifest + ` }`,
			recipe(t, "terraform.md", "Applying manifests")},
	} {
		t.Run(from.address, func(t *testing.T) {
			startFullCluster(t).runPods()
			providers := strings.Replace(needsProvider, "required_providers {",
				"required_providers {\nkubectl = { source = \"alekc/kubectl\" }", 1)
			s := scene{newWorkspace(t, "terraform", providers+from.block), "shop"}
			s.kubectl("create", "namespace", "shop")
			must(t, os.CopyFS(filepath.Join(s.dir, "web"), os.DirFS("testdata/web")))
			write(t, s.dir, "web/templates/web.yaml", deploymentText)
			write(t, s.dir, "web/templates/seed.yaml", jobText("seed", "good", "helm.sh/hook: post-install"))
			s.put("app", deploymentText)
			s.run("apply", "-auto-approve")
			live := func() string {
				return s.kubectl("get", "deployments,replicasets,jobs,secrets", "-o", "jsonpath={..uid} {..password}")
			}
			old := live()
			s.configure(providers + from.recipe + forgetting(t, from.address))
			requireSaid(t, s.settle(), `"Deployment.apps/shop/web" = "adopt"`, "1 added, 0 changed, 0 destroyed")
			if now := live(); now != old {
				t.Errorf("the UIDs and passwords were %s, and are %s", old, now)
			}
		})
	}
}

func TestReadingALiveValue(t *testing.T) {
	skipIfShort(t)
	startFullCluster(t)
	s := scene{newWorkspace(t, "terraform", needsProvider+recipe(t, "terraform.md", "Applying manifests")+
		recipe(t, "terraform.md", "Reading a live value")), "shop"}
	s.put("app", "{apiVersion: v1, kind: Service, metadata: {name: web}, "+
		"spec: {type: LoadBalancer, ports: [{port: 80}]}}")
	s.settle()
	s.kubectl("patch", "service/web", "--subresource=status", "--type=merge", "-p",
		`{"status": {"loadBalancer": {"ingress": [{"ip": "192.0.2.1"}]}}}`)
	requireSaid(t, s.settle(), `address = "192.0.2.1"`)
}
