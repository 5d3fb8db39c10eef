package check

import (
	"path/filepath"
	"slices"

	"yamlsplit/internal/kube"
	"yamlsplit/internal/plan"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/unchecked"
)

// Deployment says what was built, and for whom.
type Deployment struct {
	Name string
	// Builder is "kustomize", "helm", "files" or "generators". It is "" if there is nothing to build here.
	Builder string
	kube.Delivery
	Folder string
	Parent string
	After  []string
	Prunes bool
	// IsChecked is set if it gave output. Unchecked has the reasons why that is not all, or why it gave none.
	IsChecked bool
	Unchecked []unchecked.Reason
}

func (r *run) deployments() (all []Deployment) {
	for _, result := range r.plan.Results {
		hide := r.hider(result)
		d := Deployment{
			Name: hide(result.Name()), Builder: builderOf(result), Delivery: result.Delivery, Prunes: result.Prunes,
			Folder: hide(r.Tree.Shown(result.Folder)), IsChecked: len(result.Outputs) > 0 || result.Files != nil,
		}
		d.Namespace = hide(d.Namespace)
		d.Cluster = hide(filepath.ToSlash(r.Tree.Shown(d.Cluster)))
		if result.Owner == nil {
			d.Cluster = ""
		}
		if result.Above != nil {
			d.Parent = hide(result.Above.Name())
		}
		for _, name := range result.After {
			d.After = append(d.After, hide(name))
		}
		for _, item := range result.Unchecked {
			if !slices.Contains(d.Unchecked, item.Reason) {
				d.Unchecked = append(d.Unchecked, item.Reason)
			}
		}
		all = append(all, d)
	}
	return all
}

func builderOf(result *plan.Result) string {
	switch {
	case result.Build != nil:
		return "kustomize"
	case result.Chart != nil:
		return "helm"
	case result.Files != nil:
		return "files"
	case result.Set != nil:
		return "generators"
	}
	return ""
}

// hider returns a function that takes out of a text the secrets that a build may have copied into a deployer.
func (r *run) hider(result *plan.Result) func(string) string {
	secrets := r.plan.SecretsOf(result)
	return func(text string) string { return (&problem.Problem{Key: text, Secrets: secrets}).Redacted().Key }
}

func (r *run) unchecked() []unchecked.Item {
	wasChecked := func(path string) bool { return r.files[path] != nil && !r.files[path].IsNeighbour }
	items := slices.Concat(r.Unchecked(), r.plan.Unchecked, r.notCompared, r.Tree.Skipped(wasChecked))
	for _, result := range r.plan.Results {
		hide := r.hider(result)
		for _, item := range result.Unchecked {
			item.What = hide(item.What)
			item.Detail = hide(item.Detail)
			items = append(items, item)
		}
	}
	return unchecked.Sorted(items)
}
