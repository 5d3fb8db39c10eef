package check

import (
	"cmp"
	"slices"
	"strings"

	"yamlsplit/internal/check/rule"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/repo"
)

// finding is a rule's finding, with what the run knows of it.
type finding struct {
	rule.Finding
	// isUnread is set if some text was not checked because of it. It cannot be turned off.
	isUnread bool
}

// report returns the findings that count, each once and at its source.
func (r *run) report() (problems []*problem.Problem) {
	hasTemplate := map[string]bool{}
	for _, f := range r.findings {
		if f.Rule == problem.UnrenderedTemplate && f.Severity == problem.Error {
			hasTemplate[f.File] = true
		}
	}
	for _, f := range r.findings {
		if hasTemplate[f.File] {
			f.Symptoms |= repo.Template
		}
		if r.locateAndExcuse(f) && r.isOn(f) {
			f.Key = clip(f.Key)
			f.Source = clip(f.Source)
			problems = append(problems, f.Problem)
		}
	}
	rank := func(p *problem.Problem) int {
		if in := r.inputs[p.File]; in != nil {
			return in.rank
		}
		return len(r.sources)
	}
	byPlace := func(a, b *problem.Problem) int {
		return cmp.Or(rank(a)-rank(b), cmp.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column,
			cmp.Compare(a.Rule, b.Rule))
	}
	// Builds share their sources. Of the findings of one rule at one place, an error comes first.
	slices.SortStableFunc(problems, func(a, b *problem.Problem) int {
		return cmp.Or(byPlace(a, b), cmp.Compare(a.Severity, b.Severity))
	})
	return slices.CompactFunc(problems, func(a, b *problem.Problem) bool {
		return byPlace(a, b) == 0 && (a.Build != "" || b.Build != "" || a.Message == b.Message)
	})
}

// locateAndExcuse moves a finding to its source, and lowers it if there is a reason. It reports whether to keep it.
func (r *run) locateAndExcuse(f finding) bool {
	switch in := r.inputs[f.File]; {
	case in == nil || in.path == "" && in.isWritten():
	case in.rendering != nil:
		return r.locateInChart(f, in)
	case in.build != nil:
		in.build.Locate(f.Problem, f.Lacking)
		f.Lower(cmp.Or(in.build.Excuse(f.Symptoms), r.Tree.ExcuseInBuild(f.File, f.Symptoms)))
		f.File = r.nameOf(f.File)
	case f.Build != "": // the build has done it
	case in.isNeighbour, in.use != nil && in.use.IsData && f.Symptoms&repo.Template != 0:
		return false
	case in.use != nil && in.use.IsData:
		f.Lower("kustomize only copies this file into an object")
	case in.use != nil:
		f.Lower(in.use.Excuse)
	case in.isDeployed:
		f.Lower(r.Tree.ExcuseInBuild(in.path, f.Symptoms))
	default:
		if f.Severity == problem.Error { // a guess may parse the whole tree
			f.Lower(r.Tree.Excuse(in.path, f.Symptoms))
		}
		if in.isCommentedOut && f.Symptoms&repo.Incomplete != 0 {
			f.Lower("a kustomization lists the file only in a comment, and its build may mend it")
		}
		if in.isRewritten && strings.Contains(f.Excerpt.Before+f.Excerpt.After, "$") {
			f.Excerpt = problem.Excerpt{} // it is not what the file says
		}
	}
	return true
}

// isOn reports whether a finding stays, given what the user has turned off.
func (r *run) isOn(f finding) bool {
	in := r.inputs[f.File]
	isFile := r.Tree != nil && (in != nil && in.path != "" || f.Build != "")
	if isFile && r.Tree.IsLeftOut(f.File) {
		return false
	}
	isOffHere := func(each PathRules) bool {
		return isFile && slices.Contains(each.Rules, f.Rule) && r.Tree.Matches(each.Paths, f.File)
	}
	isOff := slices.Contains(r.Disabled, f.Rule) || r.ignored[ignore{f.File, f.Line, f.Rule}] ||
		slices.ContainsFunc(r.DisabledIn, isOffHere)
	if !isOff || !f.isUnread || f.Severity != problem.Error {
		return !isOff
	}
	wayOut := "--ignore-path leaves a file out"
	if f.Rule == problem.DuplicateKey {
		wayOut = "--duplicate-keys last accepts it"
	}
	f.AddHint("this cannot be turned off, since part of the input was not read; " + wayOut)
	return true
}

// longestName is more bytes than any valid key has. An object's key is in each of its
// findings, so without a limit a report could grow as the square of the input.
const longestName = 700

func clip(name string) string {
	if len(name) <= longestName {
		return name
	}
	return strings.ToValidUTF8(name[:longestName], "") + "..."
}
