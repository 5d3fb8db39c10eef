package helm

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"yamlsplit/internal/problem"
)

// RenderAll renders releases on several goroutines. Its results are in the order of the charts' first releases.
// It leaves out those that would only repeat why a chart cannot be rendered.
func (r *Renderer) RenderAll(releases []*Release, workers int) ([]*Rendering, error) {
	releases = withoutRepeats(releases)
	renderings, errs := make([]*Rendering, len(releases)), make([]error, len(releases))
	var group sync.WaitGroup
	slots := make(chan struct{}, max(workers, 1))
	for i, release := range releases {
		slots <- struct{}{}
		group.Go(func() {
			renderings[i], errs[i] = r.Render(release)
			<-slots
		})
	}
	group.Wait()
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	var all []*Rendering
	for _, ofChart := range byChart(renderings) {
		all = append(all, reconcile(ofChart)...)
	}
	return all, nil
}

// withoutRepeats keeps the first of the releases that are alike, as when several clusters build one HelmRelease.
func withoutRepeats(releases []*Release) (distinct []*Release) {
	seen := map[string]bool{}
	for _, r := range releases {
		signature := fmt.Sprintf("%q %q %q %q %t", r.Title, r.name, r.namespace, r.flags, r.HasUnknownValues)
		for _, values := range r.values {
			signature += fmt.Sprintf("%q%v", values.text, values.fault)
		}
		if !seen[signature] {
			seen[signature] = true
			distinct = append(distinct, r)
		}
	}
	return distinct
}

func byChart(renderings []*Rendering) (groups [][]*Rendering) {
	index := map[string]int{}
	for _, rendering := range renderings {
		folder, _ := filepath.Abs(rendering.Chart.Folder) // Render has done so too
		if _, found := index[folder]; !found {
			index[folder] = len(groups)
			groups = append(groups, nil)
		}
		groups[index[folder]] = append(groups[index[folder]], rendering)
	}
	return groups
}

// reconcile weighs what came of a chart's defaults against its other releases.
// The defaults need not be complete if every set of values that the repository has for the chart completes them.
func reconcile(renderings []*Rendering) []*Rendering {
	defaults, others := renderings[0], renderings[1:]
	switch {
	case defaults.lacksDependency:
		return slices.DeleteFunc(renderings, func(r *Rendering) bool { return r != defaults && r.lacksDependency })
	case defaults.Purpose != Defaults || len(others) == 0:
	case defaults.NotRendered != "":
		return others
	case defaults.dependsOnValues && !slices.ContainsFunc(others, func(r *Rendering) bool { return r.Text == nil }):
		for _, p := range defaults.Problems {
			p.Severity = problem.Warning
		}
	default:
		defaults.IsSuperseded = slices.ContainsFunc(others,
			func(r *Rendering) bool { return r.deployer != nil && r.Text != nil })
	}
	return renderings
}
