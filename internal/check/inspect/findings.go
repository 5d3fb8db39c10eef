package inspect

import (
	"cmp"
	"slices"
	"strings"

	"yamlsplit/internal/problem"
)

// IsIgnored reports whether a comment at the finding's place names its rule.
func (p *Pass) IsIgnored(f *problem.Problem) bool { return p.ignored[ignore{f.File, f.Line, f.Rule}] }

// IsOn reports whether a finding stays, given what the user has turned off everywhere, by a comment, or otherwise.
func (p *Pass) IsOn(f *problem.Problem, isOff bool) bool {
	isOff = isOff || slices.Contains(p.disabled, f.Rule) || p.IsIgnored(f)
	if !isOff || !f.Has(problem.Unread) || f.Severity != problem.Error {
		return !isOff
	}
	wayOut := "--ignore-path leaves a file out"
	if f.Rule == problem.DuplicateKey {
		wayOut = "--duplicate-keys last accepts it"
	}
	f.AddHint("this cannot be turned off, since part of the input was not read; " + wayOut)
	return true
}

// Sorted returns findings in the order of the input, each once.
func (p *Pass) Sorted(findings []*problem.Problem) []*problem.Problem {
	rank := func(f *problem.Problem) int {
		if in := p.inputs[f.File]; in != nil {
			return in.rank
		}
		return len(p.sources)
	}
	byPlace := func(a, b *problem.Problem) int {
		return cmp.Or(rank(a)-rank(b), cmp.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column,
			cmp.Compare(a.Rule, b.Rule))
	}
	// Builds share their sources. Of the findings of one rule at one place, an error comes first.
	slices.SortStableFunc(findings, func(a, b *problem.Problem) int {
		return cmp.Or(byPlace(a, b), cmp.Compare(a.Severity, b.Severity))
	})
	var kept []*problem.Problem
	var messages map[string]bool // at the place of the last one that was kept
	for _, f := range findings {
		isFirst := len(kept) == 0 || byPlace(kept[len(kept)-1], f) != 0
		if isFirst {
			messages = map[string]bool{}
		}
		// One line of an ApplicationSet may give several paths, and one that names a chart stands for all of it.
		mayDiffer := isFirst || f.Build == "" && kept[len(kept)-1].Build == "" || f.Rule == problem.MissingPath ||
			f.Has(problem.InRemoteChart)
		if mayDiffer && !messages[f.Message] {
			messages[f.Message] = true
			f.Key = clip(f.Key)
			f.Source = clip(f.Source)
			kept = append(kept, f)
		}
	}
	return kept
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
