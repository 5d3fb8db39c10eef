package plan

import (
	"errors"
	"maps"
	"slices"

	"yamlsplit/internal/problem"
	"yamlsplit/internal/render"
	"yamlsplit/internal/render/helm"
	"yamlsplit/internal/render/kustomize"
	"yamlsplit/internal/unchecked"
	"yamlsplit/internal/worker"
)

// This file has one deployment built.

// pull gets the remote charts of a round, if the user has asked for that.
func (p *planner) pull(round []*Result) error {
	waits := make([]func() (helm.Pulled, error), len(round))
	for i, r := range round {
		if r.Remote != nil && r.Chart == nil && p.renderer.Pulls() {
			waits[i] = p.renderer.StartPull(*r.Remote)
		}
	}
	for i, wait := range waits {
		if wait == nil {
			continue
		}
		pulled, err := wait()
		if err != nil {
			return err
		}
		round[i].UsePulled(pulled)
	}
	return nil
}

func (p *planner) start(r *Result) error {
	r.isStarted = true
	switch {
	case r.Build != nil:
		build, err := p.builder.Start(*r.Build)
		r.builds = []*kustomize.Build{build}
		return err
	case r.Chart == nil:
	case p.isLeftOut(r.Chart.Chart):
		r.Unchecked = append(r.Unchecked, unchecked.Item{Reason: unchecked.IgnorePath, What: p.tree.Shown(r.Folder)})
	case p.renderer == nil:
		r.renderings = []*helm.Rendering{{Release: r.Chart}}
	default:
		if r.Owner != nil {
			r.Chart.APIVersions = append(r.Chart.APIVersions, p.reader.ServedAPIs()...)
		}
		r.renderings = []*helm.Rendering{p.renderer.Start(r.Chart)}
	}
	return nil
}

func (p *planner) finish(r *Result) (err error) {
	var output *render.Output
	switch {
	case r.Build != nil:
		output, err = p.finishBuild(r)
	case len(r.renderings) > 0:
		output, err = p.finishChart(r)
	case r.Set != nil:
		output, err = p.reader.Generate(p.pool, r.Deployment)
		r.HasVariables = true
		r.isWanted = p.isWanted(r) // it has read its generators' files
	case r.Files != nil:
		p.readFiles(r)
	}
	if output != nil {
		r.Outputs = []*render.Output{output}
	}
	return err
}

func (p *planner) readFiles(r *Result) {
	r.HasVariables = true
	for _, file := range r.Files {
		if !p.tree.IsEncrypted(file) && !p.tree.IsPrivate(file) {
			r.Outputs = append(r.Outputs, p.Outputs.AddFile(file, p.tree.ReadWhole(file)))
		}
	}
}

func (p *planner) finishBuild(r *Result) (*render.Output, error) {
	build := r.builds[0]
	if err := r.take(build); err != nil || build.Output == nil {
		return nil, err
	}
	r.Uses = build.Files
	r.HasVariables = r.Variables == nil || r.Variables.HasUnknown()
	if r.Variables == nil {
		return build.Output, nil
	}
	texts, problems, err := r.Variables.Substitute(p.pool, build.Output, build.Texts())
	r.Problems = append(r.Problems, problems...)
	r.HasVariables = r.HasVariables ||
		slices.ContainsFunc(problems, func(p *problem.Problem) bool { return p.Has(problem.Unread) })
	switch {
	case errors.Is(err, worker.ErrLimit):
		r.overLimit("with its variables substituted, this build", err)
		return nil, nil
	case texts == nil:
		return build.Output, err
	}
	return build.Rewritten(texts, problem.Substituted), nil
}

// take waits for a build, and adds what it found.
func (r *Result) take(build *kustomize.Build) error {
	if err := build.Finish(); err != nil {
		return err
	}
	r.Patches = build.Patches
	r.Problems = append(r.Problems, build.Problems...)
	r.LacksChanges = r.LacksChanges || build.LacksChanges
	if build.IsRefused {
		r.Unchecked = append(r.Unchecked, unchecked.One(unchecked.FailedBuild, r.Name(), ""))
	}
	for _, reason := range slices.Sorted(maps.Keys(build.Lacks)) {
		r.Unchecked = append(r.Unchecked, unchecked.One(reason, r.Name(), build.Lacks[reason]))
	}
	for _, chart := range build.Charts {
		r.renderings = append(r.renderings, chart)
		r.Problems = append(r.Problems, chart.Problems...)
	}
	return nil
}

func (p *planner) finishChart(r *Result) (*render.Output, error) {
	rendering := r.renderings[0]
	if err := rendering.Finish(); err != nil {
		return nil, err
	}
	r.Problems = append(r.Problems, rendering.Problems...)
	r.HasVariables = r.Chart.HasUnknownValues
	r.LacksChanges = r.Chart.HasUnknownValues
	output := rendering.Output
	r.LacksTemplates = output != nil && rendering.LacksDependency
	r.LeftOut = rendering.LeftOut
	if output != nil && r.Chart.HasUnknownValues {
		r.Unchecked = append(r.Unchecked, unchecked.One(unchecked.UnknownValues, r.Name(), ""))
	}
	for _, request := range r.PostRenderers {
		if output == nil {
			break
		}
		request.Input = output
		request.IsInputPartial = r.Chart.HasUnknownValues || r.LacksTemplates
		build, err := p.builder.Start(request)
		if err != nil {
			return nil, err
		}
		r.builds = append(r.builds, build)
		if err := r.take(build); err != nil {
			return nil, err
		}
		output = build.Output
	}
	return output, nil
}
