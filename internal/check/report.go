package check

import (
	"slices"
	"strings"

	"yamlsplit/internal/gitops"
	"yamlsplit/internal/plan"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/repo"
)

// finding is a problem, with what the run knows of it.
type finding struct {
	*problem.Problem
	// by is the deployment that shows it. It is nil for a finding in a file or a stream as that stands.
	by *plan.Result
	// path is that of its source, once it is located. It is "" for a stream.
	path string
	// isLoose is set if it counts only in a file that the user asked for.
	isLoose bool
}

// findings returns those that count, each once and at its source.
func (r *run) findings() []*problem.Problem {
	return r.findingsThat(func(*problem.Problem) bool { return true })
}

// findingsThat returns those that hold both before and after their severity is decided.
func (r *run) findingsThat(holds func(*problem.Problem) bool) (problems []*problem.Problem) {
	all := r.collect()
	hasTemplate := map[string]bool{}
	for _, f := range all {
		if f.Rule == problem.UnrenderedTemplate && f.Severity == problem.Error {
			hasTemplate[f.File] = true
		}
	}
	for _, f := range all {
		if hasTemplate[f.File] {
			f.Traits |= problem.InTemplate
		}
		if holds(f.Problem) && r.moveToSource(f) && r.counts(f) {
			r.decideSeverity(f)
			if holds(f.Problem) && r.IsOn(f.Problem, r.isOffIn(f)) {
				problems = append(problems, f.Problem)
			}
		}
	}
	return r.Sorted(problems)
}

func (r *run) collect() (all []*finding) {
	for _, p := range r.Findings {
		all = append(all, &finding{Problem: p, by: r.outputs[p.File]})
	}
	for _, result := range r.plan.Results {
		for _, p := range result.Problems {
			all = append(all, &finding{Problem: p, by: result})
		}
	}
	for _, p := range r.plan.Problems {
		all = append(all, &finding{Problem: p, isLoose: true})
	}
	return all
}

// moveToSource reports false for a finding that a comment in the output turns off. Helm passes a template's on.
func (r *run) moveToSource(f *finding) bool {
	if f.by == nil && !f.isLoose {
		if in := r.named[f.File]; in != nil {
			f.path = in.path
			if in.isRewritten && strings.Contains(f.Excerpt.Before+f.Excerpt.After, "$") {
				f.Excerpt = problem.Excerpt{} // it is not what the file says
			}
		}
		return true
	}
	if f.by != nil && f.by.Files == nil && r.IsIgnored(f.Problem) && !f.Has(problem.Unread) {
		return false
	}
	r.plan.Outputs.Locate(f.Problem)
	f.path = r.Tree.Resolve(f.File)
	f.File = r.nameOf(f.path)
	if f.by != nil {
		f.Build = f.by.Title()
		f.Secrets = append(slices.Clip(f.Secrets), r.plan.SecretsOf(f.by)...)
	}
	if f.Has(problem.NeedsQuotes) && f.Has(problem.Substituted) {
		f.Hint = gitops.QuoteHint
	}
	return true
}

func (r *run) counts(f *finding) bool {
	in := r.files[f.path]
	switch {
	case f.path != "" && r.Tree.IsLeftOut(f.path):
		return false
	case f.Rule == problem.EmbeddedSyntax && repo.IsKustomization(f.path) && f.LineInValue > 0:
		return false // a generator has it from a file, which is checked at its own lines
	case f.isLoose:
		return in != nil && in.isAsked || in == nil && r.plan.InputCharts[r.Tree.ChartOf(f.path)] // a template
	case f.by != nil || in == nil:
		return true
	}
	return !in.IsNeighbour && (!in.isData || !f.Has(problem.InTemplate))
}

func (r *run) isOffIn(f *finding) bool {
	return f.path != "" && slices.ContainsFunc(r.DisabledIn, func(each PathRules) bool {
		return slices.Contains(each.Rules, f.Rule) && r.Tree.Matches(each.Paths, f.path)
	})
}
