//go:build e2e

// Package e2e tries yamlsplit with the real Terraform, OpenTofu, Helm, kubectl,
// kustomize and API server. Run it with make e2e, which installs them.
package e2e

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"yamlsplit/internal/testkit"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// pipe returns the output of a command that must succeed.
func pipe(t *testing.T, stdin []byte, name string, args ...string) []byte {
	t.Helper()
	var stderr bytes.Buffer
	command := exec.Command(name, args...)
	command.Stdin, command.Stderr = bytes.NewReader(stdin), &stderr
	out, err := command.Output()
	if err != nil {
		t.Fatalf("%s %s: %v\n%.20000s", name, strings.Join(args, " "), err, stderr.Bytes())
	}
	return out
}

func run(t *testing.T, name string, args ...string) []byte {
	t.Helper()
	return pipe(t, nil, name, args...)
}

// object is a Kubernetes object of any kind.
type object map[string]any

func objectsOf(t *testing.T, args ...string) []object {
	t.Helper()
	return testkit.Lines[object](t, run(t, "yamlsplit", append([]string{"to-json"}, args...)...))
}

func (o object) json() []byte {
	text, _ := json.Marshal(o) // it came from JSON
	return text
}

func (o object) at(path ...string) object {
	for _, key := range path {
		o, _ = o[key].(map[string]any)
	}
	return o
}

func (o object) text(path ...string) string {
	text, _ := o.at(path[:len(path)-1]...)[path[len(path)-1]].(string)
	return text
}

func (o object) String() string {
	return o.text("kind") + "/" + o.text("metadata", "namespace") + "/" + o.text("metadata", "name")
}
