package check

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"yamlsplit/internal/check/rule"
	"yamlsplit/internal/helm"
	"yamlsplit/internal/kustomize"
	"yamlsplit/internal/pipeline"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/repo"
)

// ChartGap is a part of a chart that was not checked.
type ChartGap struct {
	Folder  string
	Release string // the chart with its values
	Reason  string
}

// chartFolders returns the absolute folders of the charts that the user's sources are part of.
func (r *run) chartFolders(sources []pipeline.Source) (folders []string) {
	files := r.pathsOf(sources)
	for _, s := range r.Skipped {
		if s.Chart != "" {
			files = append(files, r.Tree.Resolve(filepath.Join(s.Chart, "Chart.yaml")))
		}
	}
	isSeen := map[string]bool{}
	for _, file := range files {
		if !isSeen[filepath.Dir(file)] {
			isSeen[filepath.Dir(file)] = true
			folders = append(folders, helm.Owner(file))
		}
	}
	slices.Sort(folders)
	return slices.DeleteFunc(slices.Compact(folders), func(folder string) bool { return folder == "" })
}

// addCharts renders the charts among the sources, and those that a source deploys. Without Helm it counts the first.
func (r *run) addCharts(sources []pipeline.Source, deployers kustomize.ChartDeployers, workers int) error {
	var releases []*helm.Release
	isWanted := map[string]bool{}
	for _, folder := range r.chartFolders(sources) {
		if chart := helm.Open(r.Tree.Shown(folder)); !chart.IsLibrary() && !r.isLeftOut(chart) {
			isWanted[chart.Folder] = true
			releases = append(releases, chart.Releases()...)
		}
	}
	if r.Helm == nil {
		r.ChartsLeftOut = len(isWanted)
		return nil
	}
	isInput := func(file string) bool {
		in := r.byPath[r.Tree.Resolve(file)]
		return in != nil && !in.isNeighbour
	}
	for _, deployer := range deployers.All() {
		for _, release := range helm.Deployed(deployer, deployers) {
			isAsked := isWanted[release.Chart.Folder] || slices.ContainsFunc(release.Files, isInput)
			if isAsked && !r.isLeftOut(release.Chart) && !r.Tree.IsLeftOut(release.Files[0]) {
				releases = append(releases, release)
			}
		}
	}
	renderings, err := r.Helm.RenderAll(releases, workers)
	for _, rendering := range renderings {
		r.addRendering(rendering)
	}
	return err
}

func (r *run) isLeftOut(chart *helm.Chart) bool {
	return r.Tree.IsLeftOut(filepath.Join(chart.Folder, "Chart.yaml"))
}

func (r *run) addRendering(rendering *helm.Rendering) {
	isTestData := r.Tree.IsTestData(r.Tree.Resolve(filepath.Join(rendering.Chart.Folder, "Chart.yaml")))
	for _, p := range rendering.Problems {
		p.File = r.nameOf(r.Tree.Resolve(p.File))
		f := finding{rule.Finding{Problem: p}, true}
		if isTestData {
			f.Lower(chartIsTestData)
		}
		r.findings = append(r.findings, f)
	}
	gap := ChartGap{rendering.Chart.Folder, rendering.Title, rendering.NotRendered}
	if rendering.NotRendered != "" {
		r.NotRendered = append(r.NotRendered, gap)
	}
	if rendering.Text == nil {
		return
	}
	r.Renderings++
	if rendering.SchemaSkipped {
		r.SchemasSkipped[rendering.Chart.Folder] = true
	}
	name := fmt.Sprintf("<output %d, of %s>", r.Renderings, rendering.Title)
	locate := func(at problem.Place) problem.Place {
		place := rendering.Place(at)
		place.File = r.nameOf(r.Tree.Resolve(place.File))
		return place
	}
	r.addInput(pipeline.FromText(name, rendering.Text), &input{
		Input: rule.Input{Role: repo.Manifest, HasVariables: rendering.HasUnknownValues, Locate: locate},
		scope: r.newScope(), rendering: rendering, isTestData: isTestData,
	})
}

const chartIsTestData = "the chart looks like test data"

// locateInChart moves a finding to its template, and lowers it if there is a reason. It reports whether to keep it.
func (r *run) locateInChart(f finding, in *input) bool {
	if r.ignored[ignore{f.File, f.Line, f.Rule}] && !f.isUnread { // Helm passes a template's comments on
		return false
	}
	// That warning is about the annotation of client-side apply, which Helm does not write.
	if f.Rule == "too-large" && f.Severity == problem.Warning && in.rendering.Purpose != helm.Argo {
		return false
	}
	var excuse string
	switch {
	case in.isTestData:
		excuse = chartIsTestData
	case in.rendering.HasUnknownValues && f.Symptoms&repo.Incomplete != 0:
		excuse = "values that are not in the repository may mend it"
	case in.rendering.IsSuperseded && (f.Symptoms&repo.Incomplete != 0 || in.rendering.HasActionOn(f.Line)):
		excuse = "the chart is deployed with other values" // if those show it too, their error is kept
	case in.rendering.Purpose == helm.Testing && f.Rule == "secret-whitespace":
		excuse = "these values are only for tests"
	case f.Rule == "removed-api" && in.rendering.AsksForAPIOn(f.Line):
		excuse = "the chart may choose another version in a cluster"
	}
	in.rendering.Locate(f.Problem)
	path := r.Tree.Resolve(f.File)
	f.Lower(cmp.Or(excuse, r.Tree.ExcuseInBuild(path, f.Symptoms)))
	f.File = r.nameOf(path)
	return true
}
