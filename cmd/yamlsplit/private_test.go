//go:build unix

package main

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"yamlsplit/internal/output/report"
	"yamlsplit/internal/testkit"
)

// canary is a valid name, group and base64 text, so that it gets as far as it can.
const canary = "qz7xwk9vj4py"

// secretPlace is a tree in which a secret stands in one file, and is copied to where a rule refuses it.
type secretPlace struct {
	files map[string]string
	// fixed are the files that are not broken, since that would make the secret an ordinary value.
	fixed []string
}

func secretPlaces(g *testkit.Generator) map[string]secretPlace {
	const service = "apiVersion: v1\nkind: Service\nmetadata:\n  name: web\nspec:\n" +
		"  type: ClusterIP\n  ports:\n    - port: 80\n"
	copyTo := func(kind, from string) string {
		return fmt.Sprintf("replacements:\n  - source:\n      kind: %s\n      fieldPath: %s\n    targets:\n"+
			"      - select:\n          kind: Service\n        fieldPaths:\n          - %s\n"+
			"        options:\n          create: true\n",
			kind, from,
			g.Pick("spec.type", "metadata.namespace", "metadata.name", "kind", "apiVersion", "spec.clusterIP"))
	}
	value := g.Pick(canary, "Not_"+canary, canary+".example.org/v1")
	return map[string]secretPlace{
		"Secret": {files: map[string]string{
			"web.yaml":           service,
			"kustomization.yaml": "resources:\n  - web.yaml\n  - s.yaml\n" + copyTo("Secret", "stringData.a"),
			"s.yaml": "apiVersion: v1\nkind: Secret\nmetadata:\n  name: s\n" +
				"stringData:\n  a: " + value + "\n",
		}},
		"generator file": {files: map[string]string{
			"web.yaml":   service,
			"users.yaml": "admin: " + value + "\nother:\n  - " + value + "\nadmin: " + canary + "2\n",
			"kustomization.yaml": "resources:\n  - web.yaml\nsecretGenerator:\n  - name: s\n" +
				"    files:\n      - users.yaml\n",
		}},
		"built-in generator": {files: map[string]string{
			"web.yaml": service, "users.yaml": "admin: " + value + "\nadmin: " + canary + "2\n",
			"generator.yaml": "apiVersion: builtin\nkind: SecretGenerator\nmetadata:\n" +
				"  name: s\nfiles:\n  - a=users.yaml\n",
			"kustomization.yaml": "resources:\n  - web.yaml\ngenerators:\n  - generator.yaml\n" +
				copyTo("Secret", "data.a"),
		}, fixed: []string{"generator.yaml"}},
		"ignored file": {files: map[string]string{
			".git/HEAD": "", ".gitignore": "*.key\n", "age.key": value, "web.yaml": service,
			"kustomization.yaml": "resources:\n  - web.yaml\nconfigMapGenerator:\n" +
				"  - name: c\n    files:\n      - a=age.key\n" +
				copyTo("ConfigMap", "data.a"),
		}, fixed: []string{".gitignore"}},
		"chart value": {files: map[string]string{
			"c/Chart.yaml":  "apiVersion: v2\nname: c\nversion: 1.0.0\n",
			"c/values.yaml": "db:\n  user: shop\n  password: " + value + "\n",
			"c/templates/a.yaml": strings.Replace(service, "ClusterIP", "{{ "+g.Pick(
				".Values.db.password", ".Values.db.password | b64enc", "fail .Values.db.password",
				".Values.db.password | upper",
				"include .Values.db.password .", "range .Values.db.password }}{{ end", "toYaml .Values.db")+" }}", 1),
		}, fixed: []string{"c/values.yaml"}},
	}
}

func TestNoFormatShowsASecretOfARepository(t *testing.T) {
	rounds := 30
	if testing.Short() {
		rounds = 5
	}
	g := testkit.NewGenerator(1)
	encoded := "cXo3eHdrOXZqNHB5"
	failures := 0
	for range rounds {
		places := secretPlaces(g)
		for _, name := range slices.Sorted(maps.Keys(places)) {
			place := places[name]
			args := []string{"check", "-r", ".", "--show-skipped", "--show-deployments", "--format",
				g.Pick(report.Formats...)}
			if name == "chart value" {
				args = append(args, "--helm")
			}
			file := slices.Sorted(maps.Keys(place.files))[g.IntN(len(place.files))]
			if text := place.files[file]; text != "" && !slices.Contains(place.fixed, file) {
				place.files[file] = g.Damage(text)
			}
			if lacksHelm(args) {
				continue
			}
			t.Chdir(t.TempDir())
			writeFiles(t, place.files)
			got := invoke("", args...)
			if shown := got.stdout + got.stderr; strings.Contains(strings.ToLower(shown), canary[:8]) ||
				strings.Contains(shown, encoded) {
				t.Errorf("%s, with %s as %q:\n%s", name, file, place.files[file], shown)
			}
			failures += got.code
		}
	}
	if failures < 2*rounds {
		t.Errorf("only %d runs had anything to report", failures)
	}
}

func TestAPrivateValueIsNoPartOfAURL(t *testing.T) {
	var mutex sync.Mutex
	var requested string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mutex.Lock()
		defer mutex.Unlock()
		requested += r.URL.String() + "\n"
		http.NotFound(w, r)
	}))
	defer server.Close()
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	const kiln = "apiVersion: %s\nkind: Kiln\nmetadata: {name: a, namespace: a}\n"
	copies := func(file, options string) string {
		return "resources: [kiln.yaml]\n" +
			"configMapGenerator: [{name: c, files: [a=" + file + "]}]\nreplacements:\n" +
			"  - source: {kind: ConfigMap, fieldPath: data.a" + options + "}\n" +
			"    targets: [{select: {kind: Kiln}, fieldPaths: [apiVersion], options: {delimiter: .}}]\n"
	}
	files := map[string]string{
		"../token": canary, ".git/HEAD": "", ".git/token": canary, ".gitignore": "*.key\n",
		"age.key": canary + "-b", "variables.key": "GROUP=" + canary,
		".yamlsplit.yaml":           "schema_location: [" + server.URL + "]\n",
		"public.yaml":               fmt.Sprintf(kiln, "public.example.org/v1"),
		"listed/kustomization.yaml": "resources: [kiln.key]\n",
		"listed/kiln.key":           fmt.Sprintf(kiln, canary+".example.org/v1"),
		"cluster/kustomization.yaml": "resources: [sync.yaml]\nconfigMapGenerator:\n" +
			"  - {name: v, envs: [../variables.key], options: {disableNameSuffixHash: true}}\n",
		"cluster/sync.yaml": "apiVersion: kustomize.toolkit.fluxcd.io/v1\n" +
			"kind: Kustomization\nmetadata: {name: a}\nspec:\n" +
			"  {path: flux, sourceRef: {kind: GitRepository, name: flux-system}, " +
			"postBuild: {substituteFrom: [{kind: ConfigMap, name: v}]}}\n",
		"flux/kiln.yaml": fmt.Sprintf(kiln, "${GROUP:0:9}x.example.org/v1"),
	}
	for folder, kustomization := range map[string]string{
		"outside": copies("../../token", ""), "git": copies("../.git/token", ""), "ignored": copies("../age.key", ""),
		"part": copies("../age.key", ", options: {delimiter: '-'}"),
	} {
		files[folder+"/kustomization.yaml"] = kustomization
		files[folder+"/kiln.yaml"] = fmt.Sprintf(kiln, "any.example.org/v1")
	}
	t.Chdir(t.TempDir())
	shell(t, "mkdir work")
	t.Chdir("work")
	writeFiles(t, files)
	got := invoke("", "check", "-r", ".", "--show-skipped")
	if seen := requested + got.stdout + got.stderr; !strings.Contains(requested, "/public.") ||
		strings.Contains(seen, canary[:8]) {
		t.Errorf("the server and the user saw:\n%s", seen)
	}
}

// A failure may show as the test's timeout.
func TestASignalStopsHelmAndLeavesNoFile(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		t.Chdir(t.TempDir())
		temporary, programs := t.TempDir(), t.TempDir()
		started := filepath.Join(programs, "pid")
		// As a version manager's script does, it runs the real program as a child.
		script := "#!/bin/sh\nsleep 600 &\n" +
			"echo $! >" + started + ".new; mv " + started + ".new " + started + "\nwait\n"
		if err := os.WriteFile(filepath.Join(programs, "helm"), []byte(script), 0o700); err != nil {
			t.Fatal(err)
		}
		writeFiles(t,
			map[string]string{"Chart.yaml": "{apiVersion: v2, name: c, version: 1.0.0}", "values.yaml": "password: a"})
		command := exec.Command("yamlsplit", "check", "--helm", ".")
		command.Env = append(os.Environ(), "TMPDIR="+temporary, "PATH="+programs+":"+os.Getenv("PATH"))
		if err := command.Start(); err != nil {
			t.Fatal(err)
		}
		text, err := os.ReadFile(started)
		for deadline := time.Now().Add(time.Minute); err != nil; text, err = os.ReadFile(started) {
			if time.Now().After(deadline) {
				t.Fatal("Helm did not start")
			}
			time.Sleep(5 * time.Millisecond)
		}
		if err := command.Process.Signal(signal); err != nil {
			t.Fatal(err)
		}
		_ = command.Wait()
		if left, _ := os.ReadDir(temporary); len(left) > 0 || command.ProcessState.ExitCode() != exitInterrupted {
			t.Errorf("after %s, the run ended with %s and left %v", signal, command.ProcessState, left)
		}
		for pid, _ := strconv.Atoi(strings.TrimSpace(string(text))); isRunning(pid); {
			time.Sleep(5 * time.Millisecond)
		}
	}
}

// isRunning is false of a process that has ended, although nothing has waited for it yet.
func isRunning(pid int) bool {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return syscall.Kill(pid, 0) == nil && !strings.Contains(string(status), ") Z ")
}
