package check

import (
	"slices"
	"strings"

	"yamlsplit/internal/problem"
)

// settle returns the findings that count, given what their files are and what the user has turned off.
func (r *run) settle() (problems []*problem.Problem) {
	skipped := r.skipOtherLanguages()
	for _, f := range r.findings {
		isOff := r.isOff(f.Problem)
		switch {
		case skipped[f.File], isOff && !f.isUnread:
			continue
		case isOff:
			insist(f.Problem)
		case r.isFile(f.File) && !f.isUnread:
			outlook := r.outlook(f)
			if outlook == cured {
				continue
			}
			if outlook != stays && f.Severity == problem.Error {
				f.Severity = problem.Warning
				addHint(f.Problem, leniencies[outlook])
			}
		}
		f.Key, f.Source = clip(f.Key), clip(f.Source)
		problems = append(problems, f.Problem)
	}
	return problems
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

// skipOtherLanguages returns the files whose errors come from not being YAML at all.
func (r *run) skipOtherLanguages() map[string]bool {
	hasErrors, looksTemplated := map[string]bool{}, map[string]bool{}
	for _, f := range r.findings {
		if f.Severity == problem.Error {
			hasErrors[f.File] = true
			looksTemplated[f.File] = looksTemplated[f.File] || f.Rule == problem.UnrenderedTemplate
		}
	}
	skipped := map[string]bool{}
	for _, name := range r.fileNames {
		if hasErrors[name] && r.Tree.SkipUnread(name, looksTemplated[name]) {
			skipped[name] = true
			delete(r.documents, name)
		}
	}
	return skipped
}

func (r *run) isOff(p *problem.Problem) bool {
	isOffHere := func(each PathRules) bool {
		return slices.Contains(each.Rules, p.Rule) && r.isFile(p.File) && r.Tree.Matches(each.Paths, p.File)
	}
	return slices.Contains(r.Disabled, p.Rule) || r.ignored[ignore{p.File, p.Line, p.Rule}] ||
		slices.ContainsFunc(r.DisabledIn, isOffHere)
}

// insist explains why a fault is reported though its rule is off: the text that it hid would pass unseen.
func insist(p *problem.Problem) {
	wayOut := "--ignore-path leaves a file out"
	if p.Rule == problem.DuplicateKey {
		wayOut = "--duplicate-keys last accepts it"
	}
	addHint(p, "this cannot be turned off, since part of the input was not read; "+wayOut)
}

func addHint(p *problem.Problem, hint string) { p.Hint = strings.TrimPrefix(p.Hint+"; "+hint, "; ") }
