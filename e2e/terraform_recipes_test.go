//go:build e2e

package e2e

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"yamlsplit/internal/testkit"
)

const needsKubectl = `terraform {
  required_providers {
    kubectl = { source = "alekc/kubectl" }
  }
}
`

func encode(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func secretNamed(namespace, name string) object {
	metadata := map[string]any{"namespace": namespace, "name": name}
	return object{"apiVersion": "v1", "kind": "Secret", "metadata": metadata}
}

func TestTerraformRecipes(t *testing.T) {
	skipIfShort(t)
	for _, r := range []struct{ page, heading, address string }{
		{"terraform.md", "Decoding a stream", `terraform_data.team["sales"]`},
		{"terraform.md", "Applying manifests", "yamlsplit_manifests.app"},
		{"terraform-module.md", "A first apply", `module.app.kubernetes_manifest.main["Service/shop/web"]`},
		{"terraform-module.md", "Plain YAML", `terraform_data.team["sales"]`},
	} {
		t.Run(r.heading, func(t *testing.T) {
			startFullCluster(t).runPods()
			w := newWorkspace(t, "terraform", recipe(t, "terraform.md", "Setting up")+recipe(t, r.page, r.heading))
			w.give(objectsOf(t, "../testdata/shop.yaml"))
			write(t, w.dir, "app.yaml", string(testkit.Read(t, "../testdata/shop.yaml")))
			write(t, w.dir, "teams.yaml", "name: sales\nmembers: [a]\n---\nname: support\nmembers: []\n")
			requireSaid(t, w.settle(), r.address+": Creation complete")
			w.run("destroy", "-auto-approve")
		})
	}
}

func TestAChartKeepsItsRandomPassword(t *testing.T) {
	skipIfShort(t)
	forEachApplier(t, func(t *testing.T, a applier) {
		c := startFullCluster(t)
		configuration := needsProvider + recipe(t, "terraform.md", "A Helm chart")
		if a == byModule {
			configuration = recipe(t, "terraform-module.md", "A Helm chart")
		}
		w := newWorkspace(t, "terraform", configuration)
		must(t, os.CopyFS(filepath.Join(w.dir, "web"), os.DirFS("testdata/web")))
		live := func(key string) string { return c.live(secretNamed("shop", "web")).text("data", key) }
		w.settle()
		password := live("password")

		write(t, w.dir, "web/values.yaml", "user: second\n")
		w.settle()
		if live("password") != password || live("user") != encode("second") {
			t.Errorf("only the user should have changed")
		}
		if a == byModule {
			w.run("apply", "-auto-approve",
				`-replace=module.app.module.input.terraform_data.kept["Secret/shop/web password"]`)
		} else {
			run(t, "kubectl", "-n", "shop", "delete", "secret", "web")
			w.settle()
			if live("password") != password {
				t.Error("the deleted Secret came back with another password")
			}
			w.configure(strings.Replace(configuration, `["password"]`, "[]", 1))
			w.run("apply", "-auto-approve")
			w.configure(configuration)
			w.settle()
		}
		renewed := live("password")
		if renewed == password {
			t.Error("the password was not renewed")
		}
		w.run("destroy", "-auto-approve")
		w.requireHidden(password, renewed)
	})
}

// TestMovingFromKubectlFileDocuments has force_new on, so that any difference at all would destroy an object.
func TestMovingFromKubectlFileDocuments(t *testing.T) {
	startFullCluster(t)
	w := newWorkspace(t, "terraform", needsKubectl+`
data "kubectl_file_documents" "app" { content = file("app.yaml") }
resource "kubectl_manifest" "app" {
  for_each  = data.kubectl_file_documents.app.manifests
  yaml_body = each.value
}`)
	write(t, w.dir, "force_override.tf", `resource "kubectl_manifest" "app" { force_new = true }`)
	input := testkit.Read(t, testkit.Shared(t, "cases/terraform/migration.yaml"))
	write(t, w.dir, "app.yaml", string(input)+"---\n"+string(testkit.Read(t, "testdata/moved.yaml")))
	_, _ = w.try("apply", "-auto-approve") // a custom resource may come before its CRD
	w.settle()
	moved := needsKubectl + recipe(t, "terraform-module.md", "Moving from kubectl_file_documents")
	w.configure(moved)
	w.run("plan", "-detailed-exitcode")

	w.configure(strings.Replace(moved, `, "--documents", "as-written"`, "", 1))
	w.refuses("Terraform may destroy it unless you choose")
}

func TestAdoption(t *testing.T) {
	skipIfShort(t)
	forEachApplier(t, func(t *testing.T, a applier) {
		c := startFullCluster(t)
		before, after := sharedCase(t, "adopt.1", ""), sharedCase(t, "adopt.2", "")
		system := sharedCase(t, "already-exists", "default")
		before[1].at("stringData")["old"] = "placeholder"
		pipe(t, jsonLines(before), "kubectl", "apply", "-f", "-")
		old := c.snapshot(slices.Concat(before, system))

		configuration := a.givenBlock()
		if a == byModule {
			pipe(t, jsonLines(before), "kubectl", "apply", "--server-side", "--field-manager=Terraform", "-f", "-")
			block := recipe(t, "terraform-module.md", "Adopting existing objects")
			configuration += block + strings.ReplaceAll(block, "main", "first") +
				strings.NewReplacer("main", "secrets", "kubernetes_manifest", "kubernetes_secret_v1").Replace(block)
		}
		w := newWorkspace(t, "terraform", configuration)
		w.give(slices.Concat(before, system))
		w.settle()
		w.give(slices.Concat(after, system))
		w.settle()
		c.requireFresh(after[1:])
		for name, now := range c.snapshot(slices.Concat(after, system)) {
			if uid(now) != uid(old[name]) {
				t.Errorf("%s was replaced", name)
			}
		}
		if c.live(system[0])["imagePullSecrets"] == nil || c.live(system[1]).text("metadata", "labels", "team") != "x" {
			t.Errorf("the cluster's own objects were not updated")
		}
		if a == byProvider {
			w.run("destroy", "-auto-approve")
		}
	})
}

func TestNoSecretIsPrinted(t *testing.T) {
	skipIfShort(t)
	forEachApplier(t, func(t *testing.T, a applier) {
		c := startFullCluster(t)
		w := newWorkspace(t, "terraform", a.block(`path = "secret.yaml"`, `namespace = "default"`))
		values := []string{"first-placeholder", "second-placeholde\u0301r"} // which Terraform would compose
		for _, value := range values {
			write(t, w.dir, "secret.yaml", fmt.Sprintf(`apiVersion: v1
kind: Secret
metadata:
  name: login
  labels: {team: shop}
  annotations: {note: kept, kubectl.kubernetes.io/last-applied-configuration: '{"stringData":{"password":"%s"}}'}
type: kubernetes.io/basic-auth
stringData: {password: %[1]s}
data: {username: %s}
`, value, encode(value)))
			w.settle()
		}
		c.requireFresh(objectsOf(t, "-n", "default", filepath.Join(w.dir, "secret.yaml")))
		if a == byProvider { // the result of an external data source cannot be marked sensitive
			w.run("show")
		}
		w.run("destroy", "-auto-approve")
		w.requireHidden(append(values, "placehold")...)
	})
}
