package kustomize

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"

	"yamlsplit/internal/document"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/render"
	"yamlsplit/internal/render/helm"
	"yamlsplit/internal/repo"
	"yamlsplit/internal/unchecked"
)

// This file does for an entry of "helmCharts" what kustomize's generator would. The chart's objects become steps.

func (e *entry) isChart() bool {
	return e.name == "helmCharts" || e.name == "helmChartInflationGenerator"
}

// chartFolder returns where kustomize looks for an entry's chart before it pulls it.
func chartFolder(e *entry, l *layer) string {
	home := repo.JoinUnlessAbsolute(l.folder, cmp.Or(get(get(l.Root, "helmGlobals"), "chartHome").Text(), "charts"))
	name, version := get(e.node, "name").Text(), get(e.node, "version").Text()
	if version != "" && get(e.node, "repo").Text() != "" {
		home = filepath.Join(home, name+"-"+version)
	}
	return filepath.Join(home, name)
}

// chartSteps renders the chart. The namespace is that of the nearest kustomization that has one.
func (b *Build) chartSteps(e *entry, l *layer, namespace string) ([]*step, error) {
	builder, at := b.builder, cmp.Or(get(e.node, "name"), e.node)
	folder, err := builder.tree.GateAt(l.folder).With(l.folder).Follow(chartFolder(e, l))
	isHere := err == nil && builder.tree.IsChart(folder)
	switch {
	case !isHere && get(e.node, "repo").Text() != "" && builder.helm.Pulls() && !errors.Is(err, repo.ErrOutside):
		return b.pulledSteps(e, namespace)
	case errors.Is(err, repo.ErrOutside):
		return []*step{builder.barredStep(e, outsideRepository(at, "this chart"))}, nil
	case !isHere && get(e.node, "repo").Text() != "":
		return []*step{builder.lackingStep(e, unchecked.RemoteChart)}, nil
	case !isHere && builder.isMadeLater(chartFolder(e, l)):
		return []*step{builder.lackingStep(e, unchecked.MadeLater)}, nil
	case !isHere:
		p := problemAt(at, problem.MissingFile,
			"there is no chart in "+problem.Quote(builder.tree.Shown(chartFolder(e, l))),
			`correct the name, or give its "repo"`)
		return []*step{builder.barredStep(e, p)}, nil
	}
	return b.renderedSteps(e, b.releaseOf(e, helm.Open(builder.tree, folder), namespace))
}

func (b *Build) pulledSteps(e *entry, namespace string) ([]*step, error) {
	url, name, version := get(e.node, "repo"), get(e.node, "name"), get(e.node, "version")
	pulled, err := b.builder.helm.StartPull(helm.Remote{
		Address: helm.Address{URL: url.Text(), Name: name.Text(), Version: version.Text()},
		At:      cmp.Or(name, url), VersionAt: version, Written: []document.Node{url, name, version},
	})()
	switch {
	case err != nil || pulled.Problem != nil:
		return []*step{b.builder.barredStep(e, pulled.Problem)}, err
	case pulled.Chart == nil:
		b.Lacks[unchecked.NotRendered] = pulled.Obstacle
		return []*step{b.builder.lackingStep(e, unchecked.NotRendered)}, nil
	}
	release := b.releaseOf(e, pulled.Chart, namespace)
	release.ChartAt = cmp.Or(version, name)
	return b.renderedSteps(e, release)
}

func (b *Build) renderedSteps(e *entry, release *helm.Release) ([]*step, error) {
	builder := b.builder
	if builder.helm == nil {
		b.Charts = append(b.Charts, &helm.Rendering{Release: release})
		return []*step{builder.barredStep(e, nil)}, nil
	}
	rendering := builder.helm.Start(release)
	b.Charts = append(b.Charts, rendering)
	if err := rendering.Finish(); err != nil || rendering.Output == nil || rendering.LacksDependency {
		return []*step{builder.barredStep(e, nil)}, err
	}
	reading := render.Reading{Typing: document.Core}
	steps := builder.objectSteps(e, object, render.Parse(rendering.Output.Name, rendering.Output.Text, reading))
	if steps[0].source != nil {
		steps[0].source.isChart = true
	}
	return steps, nil
}

func (b *Build) releaseOf(e *entry, chart *helm.Chart, namespace string) *helm.Release {
	text := func(key string) string { return get(e.node, key).Text() }
	r := &helm.Release{
		Chart: chart, At: e.node.FirstKey(),
		Title: chart.Title() + " with the values of " + b.builder.tree.Shown(e.node.Document().File),
		Name:  text("releaseName"), Namespace: cmp.Or(text("namespace"), namespace), KubeVersion: text("kubeVersion"),
		IncludesCRDs: text("includeCRDs") == "true", SkipsTests: text("skipTests") == "true",
		SkipsHooks: text("skipHooks") == "true",
	}
	for _, version := range valuesAt(e.node, "apiVersions") {
		r.APIVersions = append(r.APIVersions, version.Text())
	}
	var first, additional []helm.Values
	for _, named := range e.named {
		values := helm.ReadValues(b.builder.tree, e.gate, named.path)
		if named.node == get(e.node, "valuesFile") {
			first = append(first, values)
		} else {
			additional = append(additional, values)
		}
	}
	if inline := get(e.node, "valuesInline"); inline.Len() > 0 {
		switch text("valuesMerge") {
		case "replace":
			first = []helm.Values{helm.TreeValues(inline)}
		case "merge":
			first = slices.Insert(first, 0, helm.TreeValues(inline))
		default:
			first = append(first, helm.TreeValues(inline))
		}
	}
	for _, values := range slices.Concat(first, additional) {
		r.Add(values)
	}
	return r
}
