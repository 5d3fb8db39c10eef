package folder

import (
	"io"
	"os"
	"path/filepath"
	"slices"

	"gopkg.in/yaml.v3"

	"yamlsplit/internal/emit"
)

const (
	kustomizationName = "kustomization.yaml"
	kustomizeVersion  = "kustomize.config.k8s.io/v1beta1"
)

// Kustomization returns the kustomization.yaml that lists these files.
func Kustomization(resources []string) File {
	text := []byte("apiVersion: " + kustomizeVersion + "\nkind: Kustomization\nresources:")
	if len(resources) == 0 {
		text = append(text, " []"...)
	}
	for _, name := range slices.Sorted(slices.Values(resources)) {
		text = emit.YAMLString(append(text, "\n- "...), []byte(name))
	}
	return File{Name: kustomizationName, Parts: []*io.SectionReader{Text(string(text) + "\n")}}
}

// OwnKustomization reports whether the file is a Kustomization that split wrote, and so no document
// of the input. If it is, OwnKustomization also returns the paths of the recorded files that it lists.
func OwnKustomization(file string) (listed []string, isOwn bool) {
	if filepath.Base(file) != kustomizationName {
		return nil, false
	}
	dir := filepath.Dir(file)
	if !isRegular(file) || !isRegular(filepath.Join(dir, recordName)) { // reading a FIFO would wait for a writer
		return nil, false
	}
	// What cannot be read is not known to be split's, and is left for the run to read or report.
	recordText, _ := os.ReadFile(filepath.Join(dir, recordName))
	r, _ := parseRecord(string(recordText))
	if !r.lists(kustomizationName) {
		return nil, false
	}
	// --template may give that name to a document of the input, such as Flux's Kustomization.
	var content struct {
		APIVersion string `yaml:"apiVersion"`
		Resources  []string
	}
	text, _ := os.ReadFile(file)
	if yaml.Unmarshal(text, &content) != nil || content.APIVersion != kustomizeVersion {
		return nil, false
	}
	for _, name := range content.Resources {
		if r.lists(name) {
			listed = append(listed, filepath.Join(dir, name))
		}
	}
	return listed, true
}

func isRegular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
