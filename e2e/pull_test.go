//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"testing"

	"yamlsplit/internal/testkit"
)

// Each of these writes app.yaml, or a kustomization or a chart, with the chart's version on line 6.

func fluxRelease(url, version, values string) map[string]string {
	return map[string]string{"app.yaml": fmt.Sprintf(`apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: web, namespace: shop}
spec:
  chart: {spec: {chart: web, sourceRef: {kind: HelmRepository, name: charts},
    version: %q}}
  values:
    %s
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata: {name: charts, namespace: shop}
spec: {url: %q}
`, version, values, url)}
}

func fluxArtifact(url, ref string) map[string]string {
	return map[string]string{"app.yaml": fmt.Sprintf(`apiVersion: source.toolkit.fluxcd.io/v1
kind: OCIRepository
metadata: {name: web, namespace: shop}
spec:
  url: %s/web
  ref: {%s}
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: web, namespace: shop}
spec: {chartRef: {kind: OCIRepository, name: web}}
`, url, ref)}
}

func application(url, version, helm string) map[string]string {
	return map[string]string{"app.yaml": fmt.Sprintf(`apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: web, namespace: argocd}
spec:
  source: {repoURL: %q, chart: web,
    targetRevision: %q,
    helm: {%s}}
  destination: {name: in-cluster, namespace: shop}
`, strings.TrimPrefix(url, "oci://"), version, helm)}
}

func helmCharts(url, version, values string) map[string]string {
	return map[string]string{"kustomization.yaml": fmt.Sprintf(`namespace: shop
helmCharts:
  - name: web
    releaseName: web
    repo: %s
    version: %q
    valuesInline: {%s}
`, url, version, values)}
}

func umbrella(url, version, values string) map[string]string {
	return map[string]string{"values.yaml": "web: {" + values + "}\n", "Chart.yaml": fmt.Sprintf(`apiVersion: v2
name: shop
version: 1.0.0
dependencies:
  - {name: web, repository: %q,
    version: %q}
`, url, version)}
}

func inTree(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	for name, text := range files {
		write(t, ".", name, text)
	}
}

// pulling runs a command on the working folder, and expects an exit code and an expression in what it prints.
func pulling(t *testing.T, args string, code int, want string) {
	t.Helper()
	command := exec.Command("yamlsplit", append(strings.Fields(args), "-r", ".", "--pull-charts")...)
	out, _ := command.CombinedOutput()
	isRight := command.ProcessState.ExitCode() == code && regexp.MustCompile("(?s)"+want).Match(out)
	if !isRight || strings.Contains(string(out), registryPassword) || strings.Contains(string(out), "hunter2") {
		t.Errorf("%s: want exit %d and /%s/, and got %s:\n%s", args, code, want, command.ProcessState, out)
	}
}

func TestPullCharts(t *testing.T) {
	r := startRegistries(t)
	for name, url := range map[string]string{"helm": r.helmURL, "oci": "oci://" + r.ociHost + "/charts"} {
		t.Run(name+"/versions", func(t *testing.T) { testVersions(t, url) })
		t.Run(name+"/values", func(t *testing.T) { testValues(t, url) })
		t.Run(name+"/base", func(t *testing.T) { testChartUpdate(t, r, url) })
		t.Run(name+"/cache", func(t *testing.T) { testChartCache(t, r, url) })
		t.Run(name+"/login", func(t *testing.T) {
			for _, name := range []string{"XDG_CACHE_HOME", "XDG_CONFIG_HOME"} {
				t.Setenv(name, t.TempDir())
			}
			inTree(t, fluxRelease(url, "1.0.0", "{}"))
			pulling(t, "check", 2, `app.yaml:5: cannot pull "web" from .*: it refuses the login`)
			inTree(t, fluxRelease(strings.Replace(url, "//", "//me:hunter2@", 1), "1.0.0", "{}"))
			pulling(t, "check", 2, `cannot pull "web"`)
		})
	}
	t.Run("artifacts", func(t *testing.T) {
		url := "oci://" + r.ociHost + "/charts"
		for ref, version := range map[string]string{
			"tag: 1.0.0": "1.0.0", "tag: 1.0.0, semver: '1'": "1.1.0", "semver: '>=1.2.0-0 <2'": "1.2.0-rc.1",
			"tag: 2.0.0, digest: '" + r.digests["1.1.0"] + "'": "1.1.0",
		} {
			inTree(t, fluxArtifact(url, ref))
			pulling(t, "to-json --build", 0, `"version":"`+version+`\+0123456789ab"`)
		}
		inTree(t, fluxArtifact(url, "digest: 'sha256:"+strings.Repeat("0", 64)+"'"))
		pulling(t, "check", 1, `app.yaml:6:.*\[missing-chart\]`)
		inTree(t, fluxArtifact(url, "tag: latest"))
		pulling(t, "check", 0, `not-rendered.*the tag "latest"`)
	})
	t.Run("the manual's example", func(t *testing.T) {
		shown := regexp.MustCompile(`(?m)^.* \[missing-chart\]$`).Find(
			testkit.Read(t, testkit.Root()+"/docs/checks.md"))
		inTree(t, fluxRelease(r.helmURL, "1.0.7", "{}"))
		pulling(t, "check", 1,
			regexp.QuoteMeta(strings.Replace(string(shown), "https://charts.example.org", r.helmURL, 1)))
	})
	t.Run("only on request", func(t *testing.T) {
		before := r.requests.Load()
		inTree(t, fluxRelease(r.helmURL, "1.x", "{}"))
		out := run(t, "sh", "-c", "yamlsplit check -r . --helm 2>&1")
		write(t, ".", ".yamlsplit.yaml", "pull_charts: true\n")
		err := exec.Command("yamlsplit", "check", "-r", ".").Run()
		if err == nil || r.requests.Load() != before ||
			!strings.Contains(string(out), "1 release of a remote chart; --pull") {
			t.Errorf("%v after %d requests: %s", err, r.requests.Load()-before, out)
		}
	})
}

func testVersions(t *testing.T, url string) {
	for _, tree := range []func(url, version, values string) map[string]string{
		fluxRelease, application, helmCharts, umbrella,
	} {
		for wanted, version := range map[string]string{"1.0.0": "1.0.0", "1.x": "1.1.0", "*": "2.0.0"} {
			inTree(t, tree(url, wanted, ""))
			pulling(t, "to-json --build", 0, `"version":"`+version+`"`)
		}
		inTree(t, tree(url, "1.0.7", ""))
		pulling(t, "check", 1, `yaml:6:\d+: error: \S+ has no version "1.0.7" of "web" \[missing-chart\]`)
		inTree(t, tree(url, "2.0.0", ""))
		pulling(t, "check", 0, `yaml:6:\d+: warning: .*"revisions".*template: \S*web/templates/web.yaml`)
	}
	inTree(t, fluxRelease(url, "1.0", ""))
	pulling(t, "to-json --build", 0, `"version":"1.0.0"`)
	inTree(t, fluxRelease(url+"/elsewhere", "1.x", ""))
	if strings.HasPrefix(url, "oci") {
		pulling(t, "check", 1, `\[missing-chart\]`)
	}
}

func testValues(t *testing.T, url string) {
	for values, want := range map[string]string{
		"replicas: two":                        `:15: error: "replicas" must be a whole number`,
		"resources: {limit: {cpu: 1}}":         `:17: error: .* no field "limit"`,
		"resources: {limits: {memory: 1 GiB}}": `:34: error: .*1 GiB`,
		"image: {tag: not valid}":              `:18: error: .*\[invalid-image\]`,
		"mode: 1":                              `:11: error: .*values.schema.json`,
		"{replicas: 2, mode: c}":               `:25: error: .*there is no such mode.*template: web/templates/web.yaml`,
	} {
		inTree(t, fluxRelease(url, "1.0.0", values))
		pulling(t, "check", 1, "^app.yaml:8"+want)
	}
	inTree(t, fluxRelease(url, "1.0.0", "monitor: true"))
	pulling(t, "check", 0, "no problems in .* 1 rendered chart")
	inTree(t, application(url, "1.0.0", "valueFiles: [large.yaml]"))
	pulling(t, "to-json --build", 0, `"replicas":9`)
	inTree(t, application(url, "1.0.0", "valueFiles: [lagre.yaml]"))
	pulling(t, "check", 1, `^app.yaml:7:.*no values file`)
	inTree(t, application(url, "1.0.0", "parameters: [{name: replicas, value: two}]"))
	pulling(t, "check", 1, `^app.yaml:7:.*whole number`)
	inTree(t, helmCharts(url, "1.0.0", "replicas: two"))
	pulling(t, "check", 1, `^kustomization.yaml:7:.*whole number`)
	inTree(t, umbrella(url, "1.0.0", "replicas: two"))
	pulling(t, "check", 1, `^values.yaml:1:.*whole number`)
}

func testChartUpdate(t *testing.T, r *registries, url string) {
	commit := func(url string) {
		t.Setenv("XDG_CACHE_HOME", t.TempDir())
		inTree(t, fluxRelease(url, "1.0.0", "{}"))
		run(t, "sh", "-ec", "git init -q; git add .; git -c user.name=test -c user.email=test commit -qm base")
	}
	change := func(version string) { write(t, ".", "app.yaml", fluxRelease(url, version, "{}")["app.yaml"]) }
	commit(url)
	change("1.1.0")
	pulling(t, "check --base HEAD", 0, "no new problems")
	change("2.0.0")
	pulling(t, "check --base HEAD", 1, `app.yaml:6:\d+: error: "spec.selector.*\[immutable-field\]`)

	commit(url)
	change("2.0.0")
	pulling(t, "check", 0, "")
	r.isDown.Store(true)
	pulling(t, "check --base HEAD", 2, "cannot pull")
	r.isDown.Store(false)

	commit(fmt.Sprintf("http://127.0.0.1:%d", freePorts(t)[0]))
	change("1.1.0")
	pulling(t, "check --base HEAD", 0, "not checked: what the change does")
}

func testChartCache(t *testing.T, r *registries, url string) {
	cache := t.TempDir()
	t.Setenv("XDG_CACHE_HOME", cache)
	inTree(t, fluxRelease(url, "1.1.0", "{}"))
	r.isDown.Store(true)
	pulling(t, "check", 2, `app.yaml:5: cannot pull "web"`)
	r.isDown.Store(false)

	r.downloads.Store(0)
	var runs sync.WaitGroup
	for range 4 {
		runs.Go(func() { pulling(t, "check", 0, "1 rendered chart") })
	}
	runs.Wait()
	inTree(t, fluxRelease(url, "1.x", "{}"))
	pulling(t, "check", 0, "1 rendered chart")
	if left, _ := os.ReadDir(cache + "/yamlsplit/charts"); r.downloads.Load() > 1 || len(left) > 3 {
		t.Errorf("%d downloads left %v", r.downloads.Load(), left)
	}

	before := r.requests.Load()
	inTree(t, fluxRelease(url, "1.1.0", "{}"))
	pulling(t, "check", 0, "1 rendered chart")
	if r.requests.Load() != before {
		t.Error("a chart in the cache was asked for")
	}
}
