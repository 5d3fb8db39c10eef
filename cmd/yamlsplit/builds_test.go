package main

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
)

const (
	namespaceYAML = "{apiVersion: v1, kind: Namespace, metadata: {name: a}}\n"
	builtInPatch  = "{apiVersion: builtin, kind: PatchTransformer, metadata: {name: a}, path: %q}"
)

func TestBuildsReachNothingAndRunNothing(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the fake programs are shell scripts")
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	var connections atomic.Int32
	go func() {
		for connection, err := listener.Accept(); err == nil; connection, err = listener.Accept() {
			connections.Add(1)
			connection.Close()
		}
	}()
	programs := t.TempDir()
	trace := filepath.Join(programs, "ran")
	for _, name := range []string{"git", "helm", "docker", "ssh", "plugin"} {
		if err := os.WriteFile(filepath.Join(programs, name), []byte("#!/bin/sh\n: >"+trace+"\n"), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", programs)

	host := listener.Addr().String()
	url := "http://" + host + "/a/b.yaml"
	plugin := "{apiVersion: example.org/v1, kind: Plugin, metadata: {name: a, annotations: " +
		"{config.kubernetes.io/function: 'exec: {path: plugin}'}}}"
	kustomizations := []string{
		"patches: [{path: URL}]", "patchesStrategicMerge: [URL]", "crds: [URL]", "configurations: [URL]",
		"patchesJson6902: [{path: URL, target: {name: a}}]", "openapi: {path: URL}", "replacements: [{path: URL}]",
		"configMapGenerator: [{name: a, files: [key=URL]}]", "secretGenerator: [{name: a, envs: [URL]}]",
		"helmCharts: [{name: a, repo: URL}]", "helmChartInflationGenerator: [{chartName: a, chartRepoUrl: URL}]",
		fmt.Sprintf("transformers: [%q]", fmt.Sprintf(builtInPatch, url)),
		fmt.Sprintf("generators: [%q]", plugin),
		`generators: ["{apiVersion: builtin, kind: HelmChartInflationGenerator, metadata: {name: a}, name: a}"]`,
		"transformers: [../made]", "validators: [../plugins]", "Patches: [{PATH: URL}]",
	}
	addresses := []string{url, "git::" + url, "ssh://git@" + host + "/a/b", "git@127.0.0.1:a/b", "file:///a/b"}
	for _, field := range []string{"resources", "bases", "components", "generators", "transformers", "validators"} {
		for _, address := range addresses {
			kustomizations = append(kustomizations, fmt.Sprintf("%s: [%q]", field, address))
		}
	}
	files := map[string]string{
		// Only its build gives this built-in plugin a URL.
		"made/kustomization.yaml": "resources: [a.yaml]\npatches: [{target: {name: a}, patch: " +
			"'- {op: add, path: /path, value: \"" + url + "\"}'}]\n",
		"made/a.yaml":                fmt.Sprintf(builtInPatch, "../made/empty.yaml"),
		"made/empty.yaml":            "",
		"plugins/kustomization.yaml": "resources: [a.yaml]\n",
		"plugins/a.yaml":             plugin,
	}
	withURL := strings.NewReplacer("key=URL", `"key=`+url+`"`, "URL", `"`+url+`"`)
	for i, text := range kustomizations {
		files[fmt.Sprint(i, "/kustomization.yaml")] = withURL.Replace(text)
	}
	t.Chdir(t.TempDir())
	writeFiles(t, files)
	got := invoke("", "check", "-r", ".")
	want := fmt.Sprintf("a remote file or base of %d builds", len(kustomizations)-5)
	if got.code != 0 || !strings.Contains(got.stderr, want) {
		t.Errorf("exit %d, and want %q:\n%s%s", got.code, want, got.stdout, got.stderr)
	}
	if _, err := os.Stat(trace); err == nil || connections.Load() > 0 {
		t.Errorf("there were %d connections, and a program ran: %v", connections.Load(), err == nil)
	}
}

func TestATreeGivesOneReportWithAnyNumberOfWorkers(t *testing.T) {
	files := map[string]string{}
	const crd = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition,
  metadata: {name: k%[1]ds.example.org},
  spec: {group: example.org, scope: %[2]s, names: {kind: K%[1]d, plural: k%[1]ds}, versions: [{name: v1, served: true,
  storage: true, schema: {openAPIV3Schema: {type: object, properties: {size: {type: %[3]s}}}}}]}}`
	for i := range 12 {
		scope, size := []string{"Cluster", "Namespaced"}[i%2], []string{"integer", "string", "boolean"}[i%3]
		resource := fmt.Sprintf("{apiVersion: example.org/v1, kind: K%d, metadata: {name: a, namespace: B}, size: 1}\n",
			i%8)
		// Some kinds have two CRDs, and each stands before some of its resources and after others.
		files[fmt.Sprintf("%02d/crd.yaml", 11-i)] = fmt.Sprintf(crd, i%8, scope, size)
		files[fmt.Sprintf("%02d/resource.yaml", i)] = resource
		files[fmt.Sprintf("%02d-plain/resources.yaml", i)] = strings.Repeat("---\n"+resource, 3)
		files[fmt.Sprintf("%02d/kustomization.yaml", i)] = "resources: [resource.yaml, crd.yaml]\n"
	}
	t.Chdir(t.TempDir())
	writeFiles(t, files)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	want := invoke("", "check", "-r", ".")
	if !strings.Contains(want.stdout, "[field-type]") || !strings.Contains(want.stdout, "build: ") {
		t.Fatalf("the tree is too sound:\n%s%s", want.stdout, want.stderr)
	}
	for _, workers := range []int{2, 3, 6, 6, 6} {
		runtime.GOMAXPROCS(workers)
		if got := invoke("", "check", "-r", "."); got != want {
			t.Fatalf("with %d workers:\n%s\nwant:\n%s", workers, got.stdout, want.stdout)
		}
	}
}

func TestABuildThatWouldExplodeIsRefused(t *testing.T) {
	const steps = 40
	files := map[string]string{
		"0/a.yaml": namespaceYAML, "0/kustomization.yaml": "resources: [a.yaml]",
		"c0/kustomization.yaml": "{kind: Component, namePrefix: a}",
	}
	files["aliases/kustomization.yaml"] = "resources: [a.yaml]"
	files["aliases/a.yaml"] = "apiVersion: example.org/v1\nkind: A\nmetadata: {name: a}\na0: &a0 a\n"
	for i := range 17 {
		files["aliases/a.yaml"] += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for i := 1; i <= steps; i++ {
		files[fmt.Sprintf("%da/kustomization.yaml", i)] = fmt.Sprintf("{namePrefix: a, resources: [../%d]}", i-1)
		files[fmt.Sprintf("%db/kustomization.yaml", i)] = fmt.Sprintf("{namePrefix: b, resources: [../%d]}", i-1)
		files[fmt.Sprintf("%d/kustomization.yaml", i)] = fmt.Sprintf("resources: [../%[1]da, ../%[1]db]", i)
		files[fmt.Sprintf("c%d/kustomization.yaml", i)] = fmt.Sprintf(
			"{kind: Component, components: [../c%[1]d, ../c%[1]d]}", i-1)
	}
	t.Chdir(t.TempDir())
	writeFiles(t, files)
	got := invoke("", "check", "-r", ".")
	if count := strings.Count(got.stdout, "over the limit"); got.code != exitInput || count != 3 {
		t.Errorf("exit %d, and %d builds were refused:\n%s", got.code, count, got.stdout)
	}
}

func TestVariablesThatMultiplyAreRefusedAndTheOtherBuildsGoOn(t *testing.T) {
	const level = `{apiVersion: v1, kind: ConfigMap, metadata: {name: v%d, namespace: a}, data: {A: "%s"}}
---
{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: k%[1]d, namespace: a}, spec: {
  path: "./%[3]d", sourceRef: {kind: GitRepository, name: flux-system},
  postBuild: {substituteFrom: [{kind: ConfigMap, name: v%[1]d}]}}}
`
	files := map[string]string{
		"0/kustomization.yaml": "resources: [a.yaml]", "0/a.yaml": fmt.Sprintf(level, 0, strings.Repeat("x", 500), 1),
		"z/kustomization.yaml": "resources: [gone.yaml]",
	}
	for i := 1; i < 5; i++ {
		files[fmt.Sprint(i, "/a.yaml")] = fmt.Sprintf(level, i, strings.Repeat("${A}", 500), i+1)
	}
	t.Chdir(t.TempDir())
	writeFiles(t, files)
	got := invoke("", "check", "-r", ".")
	if !strings.Contains(got.stdout, "that variables may add") || !strings.Contains(got.stdout, "gone.yaml") {
		t.Errorf("exit %d:\n%.2000s%s", got.code, got.stdout, got.stderr)
	}
}

func TestAPipeInATreeDoesNotBlock(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFiles(t, map[string]string{
		"a/a.yaml": namespaceYAML, "b/kustomization.yaml": "resources: [../a, pipe.yaml]\npatches: [{path: pipe.yaml}]",
		"c/templates/a.yaml": namespaceYAML, ".git/HEAD": "",
	})
	pipes := []string{".gitignore", ".git/index", "a/kustomization.yaml", "b/pipe.yaml", "c/Chart.yaml", "a/suite.yaml"}
	if err := exec.Command("mkfifo", pipes...).Run(); err != nil {
		t.Skip(err)
	}
	if got := invoke("", "check", "-r", "."); got.code != exitInput || !strings.Contains(got.stdout, "is not a file") {
		t.Errorf("exit %d:\n%s%s", got.code, got.stdout, got.stderr)
	}
}

func TestAFileThatGitTracksIsNotIgnored(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFiles(t, map[string]string{
		".gitignore": "out/\n*secret*\n", "out/deep/tracked.yaml": "a: b: c", "out/other.yaml": "a: b: c",
		"a-secret.yaml": "a: b: c", "b-secret.yaml": "a: b: c",
	})
	if err := exec.Command("git", "init", "-q").Run(); err != nil {
		t.Skip(err)
	}
	for _, version := range []string{"2", "4"} {
		index := exec.Command("git", "update-index", "--index-version", version,
			"--add", "out/deep/tracked.yaml", "a-secret.yaml")
		if err := index.Run(); err != nil {
			t.Fatal(err)
		}
		got := strings.Join(placesFound(t, "-r", "."), ", ")
		if got != "a-secret.yaml:1 error syntax, out/deep/tracked.yaml:1 error syntax" {
			t.Errorf("with an index of version %s: %s", version, got)
		}
	}
}

func TestTooManyCRDsForOneKindAreRefused(t *testing.T) {
	const crd = `--- {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, spec: {group: example.org,
  names: {kind: K%d}, versions: [{name: v%d}]}}
`
	for name, step := range map[string][2]int{"kinds": {1, 0}, "versions": {0, 1}} {
		input := "{apiVersion: example.org/v0, kind: K0, metadata: {name: a}}\n"
		for i := range 501 {
			input += fmt.Sprintf(crd, i*step[0], i*step[1])
		}
		if got := invoke(input, "check"); got.code != exitTrouble || !strings.Contains(got.stderr, "limit of 500") {
			t.Errorf("%s: exit %d: %s", name, got.code, got.stderr)
		}
	}
}

func TestAFileThatRepeatsAnotherGivesAFewErrors(t *testing.T) {
	var objects string
	for i := range 60 {
		objects += fmt.Sprintf("---\n{apiVersion: v1, kind: Namespace, metadata: {name: n%d}}\n", i)
	}
	t.Chdir(t.TempDir())
	writeFiles(t, map[string]string{
		"kustomization.yaml": "resources: [a.yaml, b.yaml, c.yaml]", "a.yaml": objects, "b.yaml": objects,
		"c.yaml": "{apiVersion: v1, kind: Namespace, metadata: {name: C}}",
	})
	if got := placesFound(t, "."); len(got) != 4 || got[3] != "c.yaml:1 error invalid-name" {
		t.Errorf("got %q", got)
	}
}
