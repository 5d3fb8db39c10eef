//go:build e2e

package e2e

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// toolset is what a blind test has beside kustomize and the server. Its paths are absolute.
type toolset struct {
	// catalogue is a folder of JSON Schemas. With one, charts are broken too, and check gets it and --helm.
	catalogue string
	// serverCRDs is a folder of CRDs that only the server is given, as a cluster's operators install theirs.
	serverCRDs string
	// builtInSchemas is Kubernetes' own kinds, laid out as a catalogue. With it, kubeconform is run for comparison.
	builtInSchemas string
}

// chartUnits returns a chart with its defaults and with each file of ci/. A subchart is rendered with its parent.
func chartUnits(folder string) (units []*unit) {
	above := filepath.Dir(folder)
	if filepath.Base(above) == "charts" && readOrEmpty(filepath.Join(above, "..", "Chart.yaml")) != nil {
		return nil
	}
	files, _ := filepath.Glob(filepath.Join(folder, "ci", "*-values.yaml"))
	for _, values := range append([]string{""}, files...) {
		units = append(units, &unit{path: folder, isChart: true, values: values})
	}
	return units
}

// chartFiles leaves values.schema.json out, since a slip in its "$schema" would make Helm download that.
func chartFiles(u *unit) map[string]bool {
	files := map[string]bool{u.values: true}
	_ = filepath.WalkDir(u.path, func(path string, entry fs.DirEntry, _ error) error {
		inner, _ := filepath.Rel(u.path, path)
		if strings.Contains("/"+inner, "/templates/") || inner == "values.yaml" || entry.Name() == "Chart.yaml" {
			files[path] = true
		}
		return nil
	})
	return files
}

var remoteSchema = regexp.MustCompile(`"\$ref":\s*"[^#]`)

// needsDownload reports whether a chart has a schema that refers to another document, or an archive that may.
func needsDownload(chart string) (needs bool) {
	_ = filepath.WalkDir(chart, func(path string, entry fs.DirEntry, _ error) error {
		needs = needs || filepath.Ext(path) == ".tgz" ||
			entry.Name() == "values.schema.json" && remoteSchema.Match(readOrEmpty(path))
		return nil
	})
	return needs
}

// servedAPIs returns what "helm install" would learn from the server.
func servedAPIs(t *testing.T) string {
	var names []string
	for line := range strings.Lines(string(run(t, "kubectl", "api-resources", "--no-headers"))) {
		words := strings.Fields(line)
		version, kind := words[len(words)-3], words[len(words)-1]
		names = append(names, version, version+"/"+kind)
	}
	return strings.Join(names, ",")
}

func (tr *tree) renderChart(u *unit) ([]object, error) {
	if needsDownload(u.path) {
		return nil, errors.New(needsMore)
	}
	args := []string{"template", "demo", "./" + u.path, "--kube-version", newServer.standsFor + ".0"}
	args = append(args, "--api-versions", tr.apiVersions)
	if u.values != "" {
		args = append(args, "--values", u.values)
	}
	var stderr bytes.Buffer
	command := exec.Command("helm", args...)
	command.Env = []string{"KUBECONFIG=" + tr.file("kubeconfig"), "HTTP_PROXY=" + tr.url, "HTTPS_PROXY=" + tr.url}
	command.Stderr = &stderr
	out, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("helm: %s", strings.Join(strings.Fields(stderr.String()), " "))
	}
	return decodeAsKubectl(out)
}

// kubeconformErrors counts what kubeconform finds in some objects, with the flags that pipelines commonly give it.
func (tr *tree) kubeconformErrors(objects []string) int {
	if tr.builtInSchemas == "" {
		return 0
	}
	const layout = "/{{.Group}}/{{.ResourceKind}}_{{.ResourceAPIVersion}}.json"
	command := exec.Command("kubeconform", "-strict", "-ignore-missing-schemas", "-output", "json",
		"-schema-location", tr.builtInSchemas+layout, "-schema-location", tr.catalogue+layout)
	command.Stdin = strings.NewReader(strings.Join(objects, "\n---\n"))
	out, err := command.Output()
	if len(out) == 0 {
		tr.t.Fatalf("kubeconform: %v", err)
	}
	return bytes.Count(out, []byte(`"msg":`))
}
