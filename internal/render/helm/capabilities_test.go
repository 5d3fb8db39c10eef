package helm

import (
	"strings"
	"testing"
)

func TestAPulledChartWritesTheVersionThatItPrefers(t *testing.T) {
	const template = `{{ if .Capabilities.APIVersions.Has (printf "a.org/v1/%s" $kind) }}{{ end }}`
	helm := fakeHelm(t, `case "$*" in *a.org/v1/Route*) v=v1 ;; *) v=v1alpha1 ;; esac
		printf -- '---\n# Source: c/templates/a.yaml\napiVersion: a.org/%s\nkind: Route\n' $v`)
	for shown, want := range map[string]string{"b.org/v1": "a.org/v1\n", "a.org/v1alpha1/Route": "a.org/v1alpha1\n"} {
		release := pulledRelease(t, template, "a: 1")
		release.APIVersions = []string{shown}
		if got := string(rendered(t, helm, release).text); !strings.Contains(got, want) {
			t.Errorf("with %s, it writes %s", shown, got)
		}
	}
}
