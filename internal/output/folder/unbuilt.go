package folder

import (
	"io"
	"path"

	"gopkg.in/yaml.v3"

	"yamlsplit/internal/kube"
	"yamlsplit/internal/problem"
)

// refuseDroppingUnbuilt looks for the ways in which an object that was not built this time could go although its
// deployment's files are not pruned: its file is replaced, or the kustomization would no longer list that.
func (p *plan) refuseDroppingUnbuilt(files []File) error {
	if p.Keeps == nil {
		return nil
	}
	type deployedKey struct{ deployment, key string }
	isBuilt := map[deployedKey]bool{}
	for _, f := range files {
		if !p.Keeps(f.Name) {
			continue
		}
		text, err := io.ReadAll(f.content())
		if err != nil {
			return p.failed("write", f.Name, err)
		}
		for _, c := range contentsOf(f.Name, text) {
			isBuilt[deployedKey{f.Deployment, kube.WithoutHash(c.key)}] = true
		}
	}
	for _, w := range p.writes {
		if w.old == nil || !p.Keeps(w.Name) {
			continue
		}
		earlier, err := p.deployedBy(w.File)
		if err != nil {
			return err
		}
		for _, c := range earlier {
			if c.isObject && !c.isEncrypted && !isBuilt[deployedKey{w.Deployment, kube.WithoutHash(c.key)}] {
				return problem.New(problem.Place{File: p.shown(w.Name)},
					"this file would lose "+c.key+", whose deployment was not built in full; nothing was changed",
					"build what is lacking or, if the object is meant to go, use --force")
			}
		}
	}
	return nil
}

// deployedBy returns what a file holds on disk or, for the kustomization, what the files that it lists do.
func (p *plan) deployedBy(f *File) (contents []content, err error) {
	text, err := p.root.ReadFile(f.Name)
	if err != nil {
		return nil, p.failed("read", f.Name, err)
	}
	if f.Objects || f.Name != path.Join(f.Deployment, kustomizationName) {
		return contentsOf(f.Name, text), nil
	}
	var kustomization struct{ Resources []string }
	_ = yaml.Unmarshal(text, &kustomization) // what does not parse deploys nothing
	for _, listed := range kustomization.Resources {
		name := path.Join(f.Deployment, listed)
		if info, _ := p.stat(name); info == nil {
			continue
		}
		if text, err = p.root.ReadFile(name); err != nil {
			return nil, p.failed("read", name, err)
		}
		contents = append(contents, contentsOf(name, text)...)
	}
	return contents, nil
}
