package plan

import (
	"maps"
	"path/filepath"
	"slices"

	"yamlsplit/internal/gitops"
	"yamlsplit/internal/render/helm"
	"yamlsplit/internal/unchecked"
)

// This file renders each chart with its own defaults and tests, and weighs those against its other releases.

// chartsOf returns the charts that some files are part of, with some more charts. That of a subchart is its parent.
func (p *planner) chartsOf(files, charts []string) map[string]bool {
	for _, chart := range charts {
		files = append(slices.Clip(files), filepath.Join(chart, "Chart.yaml"))
	}
	found, isSeen := map[string]bool{}, map[string]bool{}
	for _, file := range files {
		if !isSeen[filepath.Dir(file)] {
			isSeen[filepath.Dir(file)] = true
			found[helm.Owner(p.tree, file)] = true
		}
	}
	delete(found, "")
	return found
}

func (p *planner) chartFiles() (files []string) {
	for folder := range p.InputCharts {
		files = append(files, filepath.Join(folder, "Chart.yaml"))
	}
	return files
}

func (p *planner) isInputChart(chart *helm.Chart) bool {
	isInput := func(folder string) bool { return p.InputCharts[folder] }
	return isInput(chart.Folder) || p.renderer != nil && slices.ContainsFunc(chart.Folders(), isInput)
}

func (p *planner) isLeftOut(chart *helm.Chart) bool {
	return p.tree.IsLeftOut(filepath.Join(chart.Folder, "Chart.yaml"))
}

func (p *planner) ofCharts(files []string) (results []*Result) {
	files = slices.DeleteFunc(slices.Clone(files),
		func(file string) bool { return filepath.Base(file) != "Chart.yaml" })
	for _, folder := range slices.Sorted(maps.Keys(p.chartsOf(files, nil))) {
		chart := p.reader.Chart(folder)
		if chart.IsLibrary() || p.isLeftOut(chart) {
			continue
		}
		results = append(results, p.add(gitops.OfChart(chart.Defaults())))
		for _, release := range chart.Tests() {
			r := p.add(gitops.OfChart(release))
			r.IsTest = true
			results = append(results, r)
		}
	}
	return results
}

// release is one rendering of a chart, with the deployment that it is for.
type release struct {
	*helm.Rendering
	of *Result
}

func (r release) isOwn() bool { return r.of.Chart != nil && r.of.Owner == nil }

func (r release) isDefaults() bool { return r.isOwn() && !r.of.IsTest }

func (r release) isRendered() bool { return r.Output != nil }

func (p *planner) releasesByChart() map[string][]release {
	byChart := map[string][]release{}
	for _, r := range p.Results {
		for _, rendering := range r.renderings {
			byChart[rendering.Chart.Folder] = append(byChart[rendering.Chart.Folder], release{rendering, r})
		}
	}
	return byChart
}

// markOverridden takes one chart's releases. Its defaults need not be right if it is deployed with other values, or
// named in a template that would, nor complete if every set of values that the repository has for it completes them.
func markOverridden(releases []release, isInTemplate func() bool) {
	i := slices.IndexFunc(releases, release.isDefaults)
	if i < 0 {
		return
	}
	defaults, others := releases[i], slices.Delete(slices.Clone(releases), i, i+1)
	isDeployed := slices.ContainsFunc(others, func(r release) bool { return !r.isOwn() && r.isRendered() })
	isCompleted := !defaults.isRendered() && len(others) > 0 && !slices.ContainsFunc(others, not(release.isRendered))
	defaults.of.isReplaced = isDeployed || isCompleted
	defaults.of.IsOverridden = defaults.of.isReplaced || slices.ContainsFunc(others, not(release.isOwn)) ||
		isInTemplate()
}

// countGaps takes one chart's releases. It leaves out those that would only repeat why the chart cannot be rendered.
func (p *planner) countGaps(folder string, releases []release) {
	isDeployed := slices.ContainsFunc(releases, not(release.isOwn))
	wrote := map[string]bool{}
	for _, r := range releases {
		isRepeat := r.isOwn() && r.LacksDependency && (isDeployed || r.of.IsTest && !r.isRendered()) ||
			r.isDefaults() && !r.LacksDependency && len(releases) > 1
		for _, item := range r.Unchecked {
			if item.Reason != unchecked.NotRendered || !isRepeat {
				r.of.Unchecked = append(r.of.Unchecked, item)
			}
		}
		if p.renderer == nil {
			r.of.Unchecked = append(r.of.Unchecked, unchecked.One(unchecked.NeedsHelm, p.tree.Shown(folder), ""))
		} else if r.isRendered() && !r.LacksDependency && p.InputCharts[folder] {
			for name, didWrite := range r.Templates() {
				wrote[name] = wrote[name] || didWrite
			}
		}
	}
	for name, didWrite := range wrote {
		if file := filepath.Join(folder, name); !didWrite && !p.tree.IsLeftOut(file) {
			p.Unchecked = append(p.Unchecked, unchecked.One(unchecked.UnusedTemplate, p.tree.Shown(file), ""))
		}
	}
}
