package plan

import (
	"cmp"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"yamlsplit/internal/unchecked"
)

// RemoteCharts returns the names of the remote charts that the deployment installs, and of their releases.
func (r *Result) RemoteCharts() (charts, releases []string) {
	for _, build := range r.builds {
		for _, entry := range build.RemoteCharts {
			charts = append(charts, entry.Get("name").Text())
			releases = append(releases, entry.Get("releaseName").Text())
		}
	}
	isRemote := func(item unchecked.Item) bool { return item.Reason == unchecked.RemoteChart }
	if r.Owner != nil && r.Build == nil && slices.ContainsFunc(r.Unchecked, isRemote) {
		charts = append(charts, path.Base(cmp.Or(r.Source.Path, r.Owner.Name)))
	}
	return charts, releases
}

// installerWords are in the names of what prepares a cluster before Flux runs. That often installs the charts' CRDs.
var installerWords = strings.Fields(`bootstrap helmfile terraform tofu ansible talos
	taskfile justfile makefile script hack`)

// hasInstaller looks in the folders of the inputs.
func (p *planner) hasInstaller() bool {
	isInstaller := func(entry fs.DirEntry) bool {
		name := strings.ToLower(entry.Name())
		hasWord := func(word string) bool { return strings.Contains(name, word) }
		return path.Ext(name) == ".tf" || slices.ContainsFunc(installerWords, hasWord)
	}
	for folder := range p.inputFolders {
		if !p.tree.HasWalked([]string{filepath.Join(folder, "any")}) {
			continue
		}
		if entries, _ := p.tree.ReadDir(folder); slices.ContainsFunc(entries, isInstaller) {
			return true
		}
	}
	return false
}
