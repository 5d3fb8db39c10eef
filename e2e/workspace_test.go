//go:build e2e

package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"yamlsplit/internal/testkit"
)

// module is one of the two Terraform modules.
type module struct {
	name     string
	source   string
	settings string // what a cluster with no nodes needs
}

var (
	manifestModule = module{"kubernetes_manifest", "./yamlsplit", ""}
	kubectlModule  = module{"kubectl_manifest", "./yamlsplit/kubectl", "wait = false"}
)

func forEachModule(t *testing.T, test func(*testing.T, module)) {
	for _, m := range []module{kubectlModule, manifestModule} {
		t.Run(m.name, func(t *testing.T) { test(t, m) })
	}
}

const fromFile = `file = "manifests.json"`

// block returns the module's block, named "app".
func (m module) block(arguments ...string) string {
	body := strings.Join(append(arguments, m.settings), "\n")
	return fmt.Sprintf("module \"app\" {\nsource = %q\n%s\n}\n", m.source, body)
}

// workspace is a Terraform configuration that has the modules in ./yamlsplit.
type workspace struct {
	t            *testing.T
	program, dir string
	printed      []byte
}

func newWorkspace(t *testing.T, program, configuration string) *workspace {
	w := &workspace{t: t, program: program, dir: t.TempDir()}
	write(t, w.dir, "backend.tf", fmt.Sprintf("terraform {\nbackend \"http\" { address = %q }\n}", serveState(t)))
	w.installModules(filepath.Join(testkit.Root(), "terraform"))
	w.configure(configuration)
	return w
}

// serveState keeps a state in memory. To a file, Terraform would write
// the whole state after each object, which takes most of an apply's time.
func serveState(t *testing.T) (url string) {
	var state atomic.Value
	state.Store([]byte{})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			_, _ = w.Write(state.Load().([]byte)) // Terraform reports a failure
		} else if body, err := io.ReadAll(r.Body); err == nil {
			state.Store(body)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func (w *workspace) installModules(from string) {
	to := filepath.Join(w.dir, "yamlsplit")
	must(w.t, os.RemoveAll(to))
	must(w.t, os.CopyFS(to, os.DirFS(from)))
}

func (w *workspace) configure(configuration string) {
	w.t.Helper()
	write(w.t, w.dir, "main.tf", configuration)
	w.run("init", "-plugin-dir", w.providers())
}

// providers returns a folder that has the installed providers under their public addresses.
// conda-forge files them all under hashicorp, in Terraform's registry.
func (w *workspace) providers() string {
	program, err := exec.LookPath(w.program)
	must(w.t, err)
	installed, err := filepath.Glob(filepath.Join(program, "..", "..", "plugins", "*", "*", "*", "*", "*", "*"))
	must(w.t, err)
	registry := map[string]string{"terraform": "registry.terraform.io", "tofu": "registry.opentofu.org"}[w.program]
	dir := w.t.TempDir()
	for _, path := range installed {
		_, address, _ := strings.Cut(filepath.ToSlash(path), "/registry.terraform.io/")
		link := filepath.Join(dir, registry, strings.Replace(address, "hashicorp/kubectl/", "alekc/kubectl/", 1))
		must(w.t, os.MkdirAll(filepath.Dir(link), 0o700))
		must(w.t, os.Symlink(path, link))
	}
	return dir
}

func (w *workspace) try(args ...string) ([]byte, error) {
	command := exec.Command(w.program, args...)
	command.Dir = w.dir
	// The kubectl provider keeps a cache in the home folder.
	command.Env = append(os.Environ(), "HOME="+w.dir, "CHECKPOINT_DISABLE=1", "TF_INPUT=0", "GOGC=400",
		"TF_CLI_ARGS_plan=-no-color", "TF_CLI_ARGS_apply=-no-color", "TF_CLI_ARGS_destroy=-no-color")
	out, err := command.CombinedOutput()
	w.printed = append(w.printed, out...)
	return out, err
}

func (w *workspace) run(args ...string) []byte {
	w.t.Helper()
	out, err := w.try(args...)
	if err != nil {
		if _, faults, found := bytes.Cut(out, []byte("Error: ")); found {
			out = faults
		}
		w.t.Fatalf("%s %s: %v\n%.12000s", w.program, args[0], err, out)
	}
	return out
}

// refuses requires the plan to fail with a message, whose lines Terraform may break anywhere.
func (w *workspace) refuses(message string) {
	w.t.Helper()
	out, err := w.try("plan")
	if err == nil || !strings.Contains(strings.Join(strings.Fields(string(out)), " "), message) {
		w.t.Fatalf("the plan should have failed with %q:\n%.6000s", message, out)
	}
}

// settle applies, and requires an empty plan afterwards. It returns what the apply printed.
func (w *workspace) settle() string {
	w.t.Helper()
	out := w.run("apply", "-auto-approve")
	w.run("plan", "-detailed-exitcode")
	return string(out)
}

// applyFirst takes the step that kubernetes_manifest needs before it can plan a custom resource.
func (w *workspace) applyFirst(m module) {
	w.t.Helper()
	if m == manifestModule {
		w.run("apply", "-auto-approve", "-target=module.app.kubernetes_manifest.first")
	}
}

// give writes the objects to manifests.json.
func (w *workspace) give(objects []object, flags ...string) {
	w.t.Helper()
	args := append([]string{"to-json", "--format", "terraform", "-n", "default"}, flags...)
	write(w.t, w.dir, "manifests.json", string(pipe(w.t, jsonLines(objects), "yamlsplit", args...)))
}

func jsonLines(objects []object) (stream []byte) {
	for _, o := range objects {
		stream = append(append(stream, o.json()...), '\n')
	}
	return stream
}

func (o object) copy() (copied object) {
	_ = json.Unmarshal(o.json(), &copied) // it is JSON
	return copied
}
