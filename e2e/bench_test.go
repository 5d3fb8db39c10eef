//go:build e2e

package e2e

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"yamlsplit/internal/testkit"
)

// BenchmarkRepositories times "check -r ." beside the sum of "kustomize build" over the folders that it builds.
// kustomize is not given those with a remote entry or a chart, which it would fetch, although check builds the rest of
// them.
func BenchmarkRepositories(b *testing.B) {
	type deployment struct {
		Builder, Folder string
		Reasons         []string
	}
	for checkout := range strings.FieldsFuncSeq(*repositories, func(r rune) bool { return r == ',' }) {
		b.Run(filepath.Base(checkout), func(b *testing.B) {
			b.Chdir(checkout)
			var out []byte
			for b.Loop() {
				out, _ = exec.Command("yamlsplit", "check", "-r", ".", "--format", "json",
					"--show-deployments").Output()
			}
			start, roots := time.Now(), 0
			for _, d := range testkit.Lines[deployment](b, out) {
				if d.Builder == "kustomize" && len(d.Reasons) == 0 {
					_ = exec.Command("kustomize", "build", "--load-restrictor", "LoadRestrictionsNone", d.Folder).Run()
					roots++
				}
			}
			b.ReportMetric(float64(time.Since(start)), "kustomize-ns/op")
			b.ReportMetric(float64(roots), "roots")
		})
	}
}
