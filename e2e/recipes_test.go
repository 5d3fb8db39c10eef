//go:build e2e

package e2e

import (
	"bytes"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"yamlsplit/internal/testkit"
)

// recipe returns the first block of code under a heading of the manual.
func recipe(t *testing.T, page, heading string) string {
	firstBlock := regexp.MustCompile("(?s)\n## " + heading + "\n.*?```\\w+\n(.*?)```")
	found := firstBlock.FindSubmatch(testkit.Read(t, "../docs/"+page))
	if found == nil {
		t.Fatalf("%s has no recipe under %q", page, heading)
	}
	return string(found[1])
}

// forgetting returns the block with which Terraform forgets a resource or a module.
func forgetting(t *testing.T, address string) string {
	return strings.Replace(recipe(t, "terraform.md", "Moving from another resource"), "helm_release.web", address, 1)
}

func TestCIRecipes(t *testing.T) {
	pipe(t, []byte(recipe(t, "ci.md", "GitHub Actions")), "actionlint", "-")
	pipe(t, []byte(recipe(t, "ci.md", "GitLab CI")), "yamlsplit", "check")
}

// TestPreCommit uses the project's last commit.
func TestPreCommit(t *testing.T) {
	commit := strings.TrimSpace(string(run(t, "git", "rev-parse", "HEAD")))
	blanks := strings.NewReplacer("YAMLSPLIT_CLONE", testkit.Root(), "YAMLSPLIT_COMMIT", commit)
	config := blanks.Replace(recipe(t, "ci.md", "pre-commit"))
	// pre-commit gives the hook a GOPATH of its own, and would download every module again.
	t.Setenv("GOMODCACHE", strings.TrimSpace(string(run(t, "go", "env", "GOMODCACHE"))))
	t.Setenv("PRE_COMMIT_HOME", t.TempDir())
	t.Chdir(t.TempDir())
	run(t, "git", "init")
	must(t, os.Mkdir("templates", 0o700))
	write(t, ".", ".pre-commit-config.yaml", config)
	write(t, ".", "Chart.yaml", "name: shop\n")
	write(t, "templates", "pod.yaml", "a: {{ .Values.a }}\n")
	run(t, "git", "add", ".")
	run(t, "pre-commit", "run")

	write(t, ".", "-.yaml", "a: b: c\n")
	run(t, "git", "add", ".")
	out, err := exec.Command("pre-commit", "run").CombinedOutput()
	if err == nil || !bytes.Contains(out, []byte("-.yaml:1:5: error")) {
		t.Errorf("%v: %s", err, out)
	}
}
