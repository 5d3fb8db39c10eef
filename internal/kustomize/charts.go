package kustomize

import (
	"path/filepath"
	"slices"

	"yamlsplit/internal/document"
	"yamlsplit/internal/repo"
)

// ChartDeployers is what the builds know of the objects that deploy Helm charts. It is a helm.Repository.
type ChartDeployers struct{ builder *builder }

// All returns each Application and HelmRelease as builds made it or, if none did, as it is written.
func (c ChartDeployers) All() (roots []document.Node) {
	for _, o := range slices.Concat(c.builder.built, c.builder.unbuiltObjects()) {
		if o.Is(argoGroup, "Application") || o.Is(helmGroup, "HelmRelease") {
			roots = append(roots, o.Root)
		}
	}
	return roots
}

// Origin leads a node of a build's output back to a file.
func (c ChartDeployers) Origin(n document.Node) document.Node { return c.builder.origin(n) }

// Shown returns an absolute path as a message gives it.
func (c ChartDeployers) Shown(path string) string { return c.builder.tree.Shown(path) }

// LocalTop returns the top of the repository, if a source is that.
// One that only deploys charts is, if the chart is here.
func (c ChartDeployers) LocalTop(source string, path document.Node) (folder string, isLocal bool) {
	top := c.builder.tree.Top(c.builder.fileOf(path), path.Text(), false)
	isLocal, isKnown := c.builder.isLocal[source]
	return top, isLocal || !isKnown && isFile(filepath.Join(top, path.Text(), "Chart.yaml"))
}

// ConfigMap looks in the builds that lead to a deployer.
func (c ChartDeployers) ConfigMap(deployer document.Node, name string) document.Node {
	return findAbove(c.builder.outputs[deployer.Document().File], "ConfigMap", name)
}

// MayBePatched reports whether a deployer comes from an unfinished build, or may belong to one that did not run.
func (c ChartDeployers) MayBePatched(deployer document.Node) bool {
	file := deployer.Document().File
	if build := c.builder.outputs[file]; build != nil {
		return build.Excuse(repo.Incomplete) != ""
	}
	return c.builder.tree.IsBesideKustomization(file)
}
