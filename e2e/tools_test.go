//go:build e2e

package e2e

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"yamlsplit/internal/testkit"
)

func TestHelmTemplateThroughEachCommand(t *testing.T) {
	chart, out := filepath.Join(t.TempDir(), "shop"), t.TempDir()
	run(t, "helm", "create", chart)
	stream := run(t, "helm", "template", "web", chart)
	const keys = "ServiceAccount/web-shop\nService/web-shop\nDeployment.apps/web-shop\nPod/web-shop-test-connection\n"
	pipe(t, stream, "yamlsplit", "check", "--strict")
	pipe(t, stream, "yamlsplit", "split", "-o", out, "--number")
	for name, got := range map[string][]byte{
		"keys":    pipe(t, stream, "yamlsplit", "keys"),
		"to-json": pipe(t, pipe(t, stream, "yamlsplit", "to-json"), "yamlsplit", "keys"),
		"split":   run(t, "yamlsplit", "keys", out),
	} {
		if !slices.Equal(sortedLines(got), sortedLines([]byte(keys))) {
			t.Errorf("%s gives\n%s", name, got)
		}
	}
}

func sortedLines(text []byte) []string { return slices.Sorted(strings.Lines(string(text))) }

// readByKubectl returns a line of JSON for each object that kubectl finds, with sorted keys.
func readByKubectl(t *testing.T, path string) []string {
	found := run(t, "kubectl", "annotate", "--local", "-f", path, "probe=1", "-o", "json")
	return sortedLines(pipe(t, found, "yamlsplit", "to-json"))
}

func TestKubectlAndKustomizeReadTheFolder(t *testing.T) {
	for _, path := range testkit.Corpus(t) {
		want := readByKubectl(t, path)
		for _, format := range []string{"yaml", "json"} {
			out := t.TempDir()
			run(t, "yamlsplit", "split", path, "-o", out, "--format", format)
			entries, err := os.ReadDir(out)
			must(t, err)
			if got := readByKubectl(t, out); len(entries)-1 != len(want) || !slices.Equal(got, want) {
				t.Errorf("%s as %s: %d files and %d objects, want the same %d",
					path, format, len(entries)-1, len(got), len(want))
			}
			run(t, "yamlsplit", "split", path, "-o", out, "--format", format, "--kustomization")
			built := pipe(t, run(t, "kustomize", "build", out), "yamlsplit", "keys")
			if bytes.Count(built, []byte("\n")) != len(want) {
				t.Errorf("%s as %s: kustomize builds\n%s", path, format, built)
			}
		}
	}
}

func TestANumberedFolderAppliesTheFirstTime(t *testing.T) {
	startCluster(t)
	out := t.TempDir()
	run(t, "yamlsplit", "split", "../testdata/shop.yaml", "-o", out, "--number")
	if applied := run(t, "kubectl", "apply", "-f", out); bytes.Count(applied, []byte("created")) != 3 {
		t.Errorf("kubectl says\n%s", applied)
	}
}
