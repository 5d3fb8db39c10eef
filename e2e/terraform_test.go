//go:build e2e

package e2e

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"yamlsplit/internal/testkit"
)

// workspace is a Terraform configuration that may use the module as ./yamlsplit.
type workspace struct {
	t            *testing.T
	program, dir string
	printed      []byte
}

func newWorkspace(t *testing.T, program, configuration string) *workspace {
	w := &workspace{t: t, program: program, dir: t.TempDir()}
	t.Setenv("CHECKPOINT_DISABLE", "1")
	must(t, os.CopyFS(filepath.Join(w.dir, "yamlsplit"), os.DirFS(filepath.Join(testkit.Root(), "terraform"))))
	write(t, w.dir, "main.tf", configuration)

	// The providers lie beside the programs. OpenTofu looks for them under the name of its own registry.
	path, err := exec.LookPath(program)
	must(t, err)
	plugins := filepath.Join(path, "..", "..", "plugins")
	if program == "tofu" {
		registries, _ := filepath.Glob(filepath.Join(plugins, "*"))
		plugins = t.TempDir()
		must(t, os.CopyFS(filepath.Join(plugins, "registry.opentofu.org"), os.DirFS(registries[0])))
	}
	w.run("init", "-plugin-dir", plugins)
	return w
}

func (w *workspace) try(verb string, args ...string) ([]byte, error) {
	out, err := exec.Command(w.program, append([]string{"-chdir=" + w.dir, verb, "-no-color", "-input=false"}, args...)...).CombinedOutput()
	w.printed = append(w.printed, out...)
	return out, err
}

func (w *workspace) run(verb string, args ...string) []byte {
	w.t.Helper()
	out, err := w.try(verb, args...)
	if err != nil {
		news := regexp.MustCompile(`(?m)^ *(# |~ |- |\+ .*null|Plan:).*`).FindAll(out, 100)
		if _, faults, failed := bytes.Cut(out, []byte("Error: ")); failed {
			news = [][]byte{faults}
		}
		w.t.Fatalf("%s %s: %v\n%.12000s", w.program, verb, err, bytes.Join(news, []byte("\n")))
	}
	return out
}

// settle applies, and requires an empty plan afterwards.
func (w *workspace) settle(inTwoSteps bool) {
	w.t.Helper()
	if inTwoSteps {
		w.run("apply", "-auto-approve", "-target=module.app.kubernetes_manifest.first")
	}
	w.run("apply", "-auto-approve")
	w.run("plan", "-detailed-exitcode")
}

const moduleFromFile = `module "app" {
  source = "./yamlsplit"
  file   = "${path.module}/manifests.json"
}`

type groups map[string]map[string]struct{ Manifest object }

func convert(t *testing.T, path string) (text []byte, g groups) {
	text = run(t, "yamlsplit", "to-json", "--format", "terraform", "-n", "default", path)
	must(t, json.Unmarshal(text, &g))
	return text, g
}

func applyFile(t *testing.T, program, path string) {
	text, g := convert(t, path)
	own := map[string]bool{}
	for _, entry := range g["first"] {
		own[entry.Manifest.text("metadata", "name")] = true
	}
	startCluster(t).addNamespaces(objectsOf(t, path), own)
	w := newWorkspace(t, program, moduleFromFile)
	write(t, w.dir, "manifests.json", string(text))
	w.settle(len(g["custom"]) > 0)
	t.Logf("first %d, secrets %d, main %d, custom %d", len(g["first"]), len(g["secrets"]), len(g["main"]), len(g["custom"]))
}

func TestAwkwardObjectsSettle(t *testing.T) {
	applyFile(t, "terraform", testkit.Shared(t, "cases/terraform-awkward.jsonl"))
}

func TestOurAwkwardObjectsSettleWithOpenTofu(t *testing.T) {
	applyFile(t, "tofu", "testdata/awkward.yaml")
}

func TestCorpusSettles(t *testing.T) {
	if testing.Short() {
		t.Skip("takes several minutes")
	}
	for _, path := range testkit.Corpus(t) {
		t.Run(filepath.Base(path), func(t *testing.T) { applyFile(t, "terraform", path) })
	}
	t.Run("OpenTofu", func(t *testing.T) { applyFile(t, "tofu", testkit.Shared(t, "corpus/helm-charts.yaml")) })
}

func TestNoSecretIsPrinted(t *testing.T) {
	c := startCluster(t)
	w := newWorkspace(t, "terraform", `module "app" {
  source    = "./yamlsplit"
  yaml      = file("secret.yaml")
  namespace = "default"
}`)
	values := []string{"first-placeholder", "second-placeholder"}
	encode := func(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }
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
		w.run("plan")
		w.settle(false)
	}
	var live object
	answer, err := c.request("GET", "/api/v1/namespaces/default/secrets/login", nil)
	must(t, err)
	must(t, json.Unmarshal(answer, &live))
	got := []string{live.text("data", "password"), live.text("type"), live.text("metadata", "labels", "team"), live.text("metadata", "annotations", "note")}
	if want := encode(values[1]) + " kubernetes.io/basic-auth shop kept"; strings.Join(got, " ") != want {
		t.Errorf("the server has %q", got)
	}
	w.run("destroy", "-auto-approve")
	for _, value := range values {
		if bytes.Contains(w.printed, []byte(value)) || bytes.Contains(w.printed, []byte(encode(value))) {
			t.Errorf("%s was printed:\n%s", value, w.printed)
		}
	}
}

// TestNormalisingKeepsMeaning has the server fill in its defaults for both forms of each built-in object.
func TestNormalisingKeepsMeaning(t *testing.T) {
	c, compared := startCluster(t), 0
	allocated := regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|20\d\d-\d\d-\d\dT[\d:]+Z|"10\.0\.\d+\.\d+"|[nN]odePort":\d+`)
	for _, path := range append(testkit.Corpus(t), testkit.Shared(t, "cases/terraform-awkward.jsonl"), "testdata/awkward.yaml") {
		var normalised map[string]string
		query := object{"path": path, "namespace": "default"}.json()
		must(t, json.Unmarshal(pipe(t, query, "yamlsplit", "to-json", "--format", "external", "--keep-hooks"), &normalised))
		ours := map[string]object{}
		for _, text := range normalised {
			o := testkit.Lines[object](t, []byte(text))[0]
			ours[c.collection(o)+"/"+o.text("metadata", "name")] = o
		}
		originals := objectsOf(t, "-n", "default", path)
		c.addNamespaces(originals, nil)
		for _, original := range originals {
			collection := c.collection(original)
			if collection == "" {
				continue
			}
			var stored [2]string
			for i, o := range []object{original, ours[collection+"/"+original.text("metadata", "name")]} {
				if o.text("kind") == "Namespace" { // it may exist by now
					o.at("metadata")["name"] = "another"
				}
				delete(o.at("metadata"), "resourceVersion") // refused on creation
				answer, err := c.dryRun(collection, o)
				if err != nil {
					t.Errorf("%s, form %d: %v", original, i, err)
				}
				delete(answer.at("metadata"), "managedFields")
				stored[i] = allocated.ReplaceAllString(string(answer.json()), "")
			}
			if compared++; stored[0] != stored[1] {
				t.Errorf("%s:\noriginal   %.3000s\nnormalised %.3000s", original, stored[0], stored[1])
			}
		}
	}
	t.Logf("%d objects", compared)
}
