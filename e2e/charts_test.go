//go:build e2e

package e2e

import (
	"bytes"
	"testing"
)

// TestCharts runs the command's own tests that skip, or replay recorded answers, where there is no Helm.
func TestCharts(t *testing.T) {
	const tests = "TestChanges/helm|TestCases/(between|charts|deployers|private)|TestManual/^checks.md|" +
		"TestScripts/build_helm|TestScripts/check_(helm|gate|pull|base_archives)|TestNoFormatShows"
	out := run(t, "go", "test", "-pgo", "off", "-count", "1", "-v", "-run", tests, "../cmd/yamlsplit")
	if bytes.Contains(out, []byte("--- SKIP")) || !bytes.Contains(out, []byte("--- PASS: TestScripts/check_helm")) {
		t.Errorf("not all of them ran:\n%s", out)
	}
}
