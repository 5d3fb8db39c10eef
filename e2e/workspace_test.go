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
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"yamlsplit/internal/testkit"
)

// applier is the provider or the module.
type applier string

const (
	byProvider applier = "provider"
	byModule   applier = "module"
)

func forEachApplier(t *testing.T, test func(*testing.T, applier)) {
	for _, a := range []applier{byProvider, byModule} {
		t.Run(string(a), func(t *testing.T) { test(t, a) })
	}
}

const needsProvider = `terraform {
  required_providers {
    yamlsplit = { source = "terraform.local/local/yamlsplit" }
  }
}
`

// manifests returns a resource of the provider.
func manifests(name string, arguments ...string) string {
	body := strings.Join(arguments, "\n")
	return fmt.Sprintf("resource \"yamlsplit_manifests\" %q {\nname = %[1]q\n%s\n}\n", name, body)
}

// block returns a module or a resource named "app". The resource does not wait, since the cluster has no nodes.
func (a applier) block(arguments ...string) string {
	if a == byProvider {
		return needsProvider + manifests("app", append(arguments, "wait = false")...)
	}
	return fmt.Sprintf("module \"app\" {\nsource = \"./yamlsplit\"\n%s\n}\n", strings.Join(arguments, "\n"))
}

// givenBlock is a block that applies what workspace.give writes.
func (a applier) givenBlock(arguments ...string) string {
	input := map[applier]string{byProvider: `path = "objects.json"`, byModule: `file = "manifests.json"`}[a]
	return a.block(append(arguments, input)...)
}

// workspace is a Terraform configuration that has the module in ./yamlsplit, and can use the provider.
type workspace struct {
	t            *testing.T
	program, dir string
	printed      []byte
	usesModule   bool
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
	w.usesModule = strings.Contains(configuration, `module "app"`)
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
	ours, err := exec.LookPath("terraform-provider-yamlsplit")
	must(w.t, err)
	folder := filepath.Join(dir, "terraform.local/local/yamlsplit/1.0.0", runtime.GOOS+"_"+runtime.GOARCH)
	must(w.t, os.MkdirAll(folder, 0o700))
	must(w.t, os.Symlink(ours, filepath.Join(folder, filepath.Base(ours))))
	return dir
}

func (w *workspace) command(args ...string) *exec.Cmd {
	command := exec.Command(w.program, args...)
	command.Dir = w.dir
	// The kubectl provider keeps a cache in the home folder.
	command.Env = append(os.Environ(), "HOME="+w.dir, "CHECKPOINT_DISABLE=1", "TF_INPUT=0", "GOGC=400",
		"TF_CLI_ARGS_plan=-no-color", "TF_CLI_ARGS_apply=-no-color", "TF_CLI_ARGS_destroy=-no-color")
	return command
}

func (w *workspace) try(args ...string) ([]byte, error) {
	out, err := w.command(args...).CombinedOutput()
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

// refuses requires the plan to fail with the messages.
func (w *workspace) refuses(messages ...string) {
	w.t.Helper()
	w.fails([]string{"plan"}, messages)
}

// failsToApply requires the apply to fail with the messages.
func (w *workspace) failsToApply(messages ...string) {
	w.t.Helper()
	w.fails([]string{"apply", "-auto-approve"}, messages)
}

func (w *workspace) fails(args, messages []string) {
	w.t.Helper()
	out, err := w.try(args...)
	if err == nil {
		w.t.Fatalf("the %s should have failed with %q:\n%.6000s", args[0], messages, out)
	}
	requireSaid(w.t, out, messages...)
}

// requireSaid looks for messages whose lines Terraform may have broken anywhere.
func requireSaid[Text string | []byte](t *testing.T, out Text, messages ...string) {
	t.Helper()
	for _, message := range messages {
		if !strings.Contains(strings.Join(strings.Fields(string(out)), " "), message) {
			t.Fatalf("%q was not said:\n%s", message, out[max(0, len(out)-6000):])
		}
	}
}

// requireHidden looks for values in all that has been printed.
func (w *workspace) requireHidden(values ...string) {
	w.t.Helper()
	for _, value := range values {
		for _, form := range []string{value, encode(value)} {
			if at := bytes.Index(w.printed, []byte(form)); at >= 0 {
				w.t.Errorf("%s was printed:\n%.2000s", value, w.printed[max(0, at-1000):])
			}
		}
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
func (w *workspace) applyFirst() {
	w.t.Helper()
	if w.usesModule {
		w.run("apply", "-auto-approve", "-target=module.app.kubernetes_manifest.first")
	}
}

// give writes the objects to objects.json or, with the flags, converts them to manifests.json.
func (w *workspace) give(objects []object, flags ...string) {
	w.t.Helper()
	if !w.usesModule {
		write(w.t, w.dir, "objects.json", string(jsonLines(objects)))
		return
	}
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
