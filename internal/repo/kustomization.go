package repo

import (
	"path/filepath"
	"slices"
	"strings"

	"yamlsplit/internal/document"
)

var kustomizationNames = []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}

// IsKustomization reports whether a document is one that kustomize reads. Flux has a kind of the same name.
func IsKustomization(file string, root document.Node) bool {
	if !slices.Contains(kustomizationNames, filepath.Base(file)) || root.Kind() != document.Mapping {
		return false
	}
	version := root.Get("apiVersion").Text()
	return version == "" || strings.HasPrefix(version, "kustomize.config.k8s.io/")
}

// HasKustomization reports whether kustomize can build a folder.
func HasKustomization(path string) bool {
	return (&folder{path: path, exists: map[string]bool{}}).has(kustomizationNames...)
}

// Use is what a kustomization does with a path.
type Use uint8

// The uses.
const (
	Resource  Use = iota // a file of objects, or the folder of another kustomization
	Component            // the folder of a kustomization that changes this one's objects
	Patch
	Plugin // a transformer's, generator's or validator's settings, or a folder of them
	Input  // what a generator or Helm reads
	Setting
)

// Reference is a local path in a kustomization.
type Reference struct {
	Use  Use
	Path string // relative to the kustomization's folder, unless it is absolute
	Node document.Node
}

// In returns the path, given the kustomization's folder.
func (r Reference) In(folder string) string {
	if filepath.IsAbs(r.Path) {
		return filepath.Clean(r.Path)
	}
	return filepath.Join(folder, r.Path)
}

// pathFields are the places in a kustomization that hold paths. A list on the way stands for each of its items.
var pathFields = []struct {
	use   Use
	field string
}{
	{Resource, "resources"}, {Resource, "bases"}, {Component, "components"},
	{Patch, "patches"}, {Patch, "patches.path"}, {Patch, "patchesStrategicMerge"}, {Patch, "patchesJson6902.path"},
	{Plugin, "transformers"}, {Plugin, "generators"}, {Plugin, "validators"},
	{Input, "configMapGenerator.files"}, {Input, "configMapGenerator.envs"}, {Input, "configMapGenerator.env"},
	{Input, "secretGenerator.files"}, {Input, "secretGenerator.envs"}, {Input, "secretGenerator.env"},
	{Input, "helmCharts.valuesFile"}, {Input, "helmCharts.additionalValuesFiles"},
	{Setting, "replacements.path"}, {Setting, "configurations"}, {Setting, "crds"}, {Setting, "openapi.path"},
}

// References returns the local paths that a kustomization lists.
func References(root document.Node) (references []Reference) {
	for _, each := range pathFields {
		for _, n := range valuesAt(root, strings.Split(each.field, ".")...) {
			path := n.Text()
			if _, file, isKeyed := strings.Cut(path, "="); isKeyed && strings.HasSuffix(each.field, ".files") {
				path = file
			}
			if n.Kind() == document.String && isLocal(path) {
				references = append(references, Reference{each.use, path, n})
			}
		}
	}
	return references
}

// valuesAt follows keys through mappings, and through each item of a list.
func valuesAt(n document.Node, keys ...string) (values []document.Node) {
	switch {
	case n.IsNull():
	case n.Kind() == document.Sequence:
		for item := range n.Items() {
			values = append(values, valuesAt(item, keys...)...)
		}
	case len(keys) == 0:
		return []document.Node{n}
	default:
		return valuesAt(n.Get(keys[0]), keys[1:]...)
	}
	return values
}

// A URL, an address for git or ssh, or a host that kustomize knows with no scheme.
var remote = lazyPattern(`://|^git::|^[\w.-]+@[\w.-]+[:/]|^github\.com[:/]|` +
	`\?(ref|version)=|^[\w-]+\.[\w.-]+/.*(//|\.git)`)

// isLocal is also false of text that is written in place of a path, and of a path that is not known yet.
func isLocal(path string) bool {
	return path != "" && !isInline(path) && !remote().MatchString(path) && !HasVariable([]byte(path)) && !IsBlank(path)
}

func isInline(text string) bool { return strings.ContainsAny(text, "\n{") }

// InlinePatches returns the patches that are written as text in a kustomization.
func InlinePatches(root document.Node) []document.Node {
	patches := slices.Concat(valuesAt(root, "patches", "patch"), valuesAt(root, "patchesStrategicMerge"))
	return slices.DeleteFunc(patches, func(n document.Node) bool { return !isInline(n.Text()) })
}
