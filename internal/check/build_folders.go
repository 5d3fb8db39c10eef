package check

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"yamlsplit/internal/gitops"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/naming"
	"yamlsplit/internal/plan"
	"yamlsplit/internal/render"
	"yamlsplit/internal/repo"
)

// This file names the folder of each deployment. Users commit those folders, so the names must never change.

func (r *run) folderOf(result *plan.Result) string {
	top := r.Tree.TopOf(filepath.Dir(result.EntryFile()))
	if result.Owner == nil {
		return portablePath(top, result.Folder)
	}
	return path.Join(portablePath(top, strings.ReplaceAll(result.Cluster, gitops.ByKubeconfig, "/")),
		deployerFolder(result.Owner.ID))
}

func deployerFolder(id kube.ID) string {
	return naming.Portable(strings.ToLower(id.Kind) + "_" + id.Namespace + "_" + id.Name)
}

// portablePath takes an absolute path, or the name or address of a cluster.
func portablePath(top, name string) string {
	if relative, err := filepath.Rel(top, name); err == nil {
		name = filepath.ToSlash(relative)
	}
	portable := "."
	for part := range strings.SplitSeq(name, "/") {
		if part != "." && part != "" {
			portable = path.Join(portable, naming.Portable(part))
		}
	}
	return portable
}

// deploysOutput reports whether a deployer takes the folder that is being written, as in the rendered-manifests
// pattern.
func (r *run) deploysOutput(result *plan.Result) bool {
	if r.Output == "" || result.Owner == nil || !result.Source.IsHere {
		return false
	}
	top := r.Tree.TopOf(filepath.Dir(result.EntryFile()))
	return repo.Holds(r.Tree.Resolve(r.Output), filepath.Join(top, result.Source.Path))
}

// Keeps returns whether an earlier file in the output folder may be of something that was not built this time.
// That is so of a deployment that lacks a part, and of those that the deployers among its earlier files lead to.
func (b *Built) Keeps() func(name string) bool {
	tree, output := b.run.Tree, b.run.Tree.Resolve(b.run.Output)
	isUnseen := map[string]bool{} // by the last part of a deployer's folder
	keeps := func(name string) bool {
		for folder := path.Dir(name); ; folder = path.Dir(folder) {
			if isComplete, isKnown := b.isComplete[folder]; isKnown {
				return !isComplete
			}
			if isUnseen[path.Base(folder)] || folder == "." {
				return folder != "." || b.mayLackDeployers
			}
		}
	}
	unread := repo.New(nil, nil).ListAll(output)
	for count := 0; count != len(unread); {
		count = len(unread)
		unread = slices.DeleteFunc(unread, func(file string) bool {
			name, _ := filepath.Rel(output, file)
			if !keeps(filepath.ToSlash(name)) {
				return false
			}
			for _, o := range render.Parse(file, tree.Read(file), render.Reading{}).Objects {
				isUnseen[deployerFolder(o.ID)] = true
			}
			return true
		})
	}
	return keeps
}
