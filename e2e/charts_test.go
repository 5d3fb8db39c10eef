//go:build e2e

package e2e

import (
	"bytes"
	"testing"
)

// TestCharts runs the command's own tests that skip where there is no Helm.
func TestCharts(t *testing.T) {
	const tests = "TestChanges/helm|TestCases/between|TestCases/charts|TestCases/deployers|TestCases/private|TestScripts/check_helm|" +
		"TestScripts/check_gate|TestManual/^checks.md|TestNoFormatShows"
	out := run(t, "go", "test", "-pgo", "off", "-count", "1", "-v", "-run", tests, "../cmd/yamlsplit")
	if bytes.Contains(out, []byte("--- SKIP")) || !bytes.Contains(out, []byte("--- PASS: TestScripts/check_helm")) {
		t.Errorf("not all of them ran:\n%s", out)
	}
}
