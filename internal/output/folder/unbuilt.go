package folder

import (
	"io"
	"path"
	"strings"

	"gopkg.in/yaml.v3"

	"yamlsplit/internal/kube"
	"yamlsplit/internal/problem"
)

// refuseDroppingUnbuilt looks for the ways in which an object that was not built this time could go although its
// deployment's files are not pruned: it shares a file with others, or the kustomization would no longer list it.
func (p *plan) refuseDroppingUnbuilt() error {
	for _, w := range p.writes {
		if w.old == nil || p.Keeps == nil || !p.Keeps(w.Name) {
			continue
		}
		before, err := p.root.ReadFile(w.Name)
		if err != nil {
			return p.failed("read", w.Name, err)
		}
		after, err := io.ReadAll(w.content())
		if err != nil {
			return p.failed("write", w.Name, err)
		}
		remaining := w.countEntries(after)
		for entry, count := range w.countEntries(before) {
			if remaining[entry] < count {
				return problem.New(problem.Place{File: p.shown(w.Name)},
					"this file would lose objects of a deployment that was not built in full; nothing was changed",
					"build what is lacking or, if the objects are meant to go, use --force")
			}
		}
	}
	return nil
}

// countEntries counts the objects in a version of the file, or the files that it lists. An entry stays the same if
// its object moves to another namespace, or gets another hash.
func (f *File) countEntries(text []byte) map[string]int {
	counts := map[string]int{}
	if path.Base(f.Name) == kustomizationName && !f.Objects {
		var kustomization struct{ Resources []string }
		_ = yaml.Unmarshal(text, &kustomization) // what does not parse deploys nothing
		for _, name := range kustomization.Resources {
			counts[kube.WithoutHash(strings.TrimSuffix(name, path.Ext(name)))]++
		}
		return counts
	}
	for _, c := range contentsOf(f.Name, text) {
		counts[c.kind+"/"+kube.WithoutHash(c.name)]++
	}
	return counts
}
