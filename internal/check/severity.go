package check

import (
	"path/filepath"
	"slices"
	"strings"

	"yamlsplit/internal/gitops"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/plan"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/repo"
)

// This file is the one place where an error becomes a warning. That needs a reason to doubt that a deploy
// fails. A doubt never hides a finding.

// doubt applies to the errors that have any of its traits, or to all if it has none.
type doubt struct {
	traits problem.Trait
	reason string
	holds  func(*run, *finding) bool
}

const (
	anyError = 0
	// unfinished are the errors that a later layer, or another deployer, could remove.
	unfinished = problem.Incomplete | problem.WhenDeployed
)

// doubts are tried in order.
var doubts = []doubt{
	// The value.
	{problem.Placeholder, "the value looks like a placeholder", always},
	{problem.Capitals, "the value looks like a placeholder in a sample", anywhere((*repo.Tree).IsSample)},
	{anyError, `the sample still says "Add fields here"`, anywhere((*repo.Tree).IsScaffold)},

	// A deployment of which a part is not known.
	{problem.Unsubstituted, "something other than Flux may substitute it", deployment(isKustomized)},
	{problem.Incomplete, "a patch or some values that are not here may fix it", lacksChanges},
	{problem.WhenDeployed, "a patch that is not here may change its deployer", deployment(mayBePatched)},
	{problem.WhenDeployed, "its source may be another repository, or another revision", isAbsentFromUnsureSource},
	{anyError, "it deploys another revision than the main branch", isAboutPinnedSource},
	{problem.FromValues, "some values that are not here may change it", hasUnknownValues},
	{problem.OtherCluster, "that Namespace may be for another cluster", always},
	{problem.MayBeNew, "the cluster may not have the object as the base has it", always},
	{problem.InRemoteChart, "the chart itself has it, and is deployed all the same", leavesDeployWorking},
	{problem.ChosenAPI, "the chart may choose another version in a cluster", hasRule("removed-api")},
	{problem.ChosenAPI, "the chart may choose another version in a cluster", hasRule("unknown-kind")},
	{anyError, "the chart is used with other values", deployment(isOverridden)},
	{anyError, "the chart that leads to it leaves values blank", deployment(isFromBlankDefaults)},
	{anyError, "these values are only for tests", isTestSecret},

	// A kustomization or a chart that nothing deploys, and the deployers that only it leads to.
	{anyError, "what builds it looks like test data", entry(0, (*repo.Tree).IsTestData)},
	{anyError, "the kustomization looks like a template", entry(0, isTemplateKustomization)},
	{unfinished, "what leads to it looks like test data", entry(unfinished, (*repo.Tree).IsTestData)},
	{unfinished, "this looks like a base whose overlays are elsewhere", entry(unfinished, isBase)},
	{unfinished, "what uses this component may fix it", isInComponent},
	{unfinished, "a kustomization lists it only in a comment", isCommentedOut},
	{problem.WhenDeployed, "the kustomization beside its deployer does not list that", isUnlisted},
	{problem.WhenDeployed, "Flux's own Kustomization does not lead to it", isBesideBootstrap},

	// A file as it stands.
	{anyError, "kustomize only copies this file into an object", isData},
	{anyError, "the file looks like test data", unbuilt((*repo.Tree).IsTestData)},
	{anyError, "the file is a patch that a kustomization lists only in a comment", isOptionalPatch},
	{anyError, "a test runner may read the file", unbuilt((*repo.Tree).IsForTestRunner)},
	{anyError, "the file looks like a template", unbuilt((*repo.Tree).HasTemplateMarks)},
	{problem.NotYAML, "the file looks like a template", unbuilt((*repo.Tree).HasERBValue)},
	{problem.InTemplate, "the file looks like a template", unbuilt((*repo.Tree).IsTemplate)},
	{problem.FineInPatch, "the file may be a patch that no kustomization lists", mayBePatch},
	{problem.ForeignMetadata, "the kind has no CRD here and may be another tool's", unbuilt(anyFile)},
}

// doubtAt is one of the doubts, for the findings that are alike to it.
type doubtAt struct {
	index  int
	path   string
	by     *plan.Result
	rule   string
	traits problem.Trait
}

func (r *run) decideSeverity(f *finding) {
	if f.Severity != problem.Error || f.path == "" {
		return
	}
	for i, d := range doubts {
		if d.traits != anyError && !f.Has(d.traits) {
			continue
		}
		key := doubtAt{i, f.path, f.by, f.Rule, f.Traits}
		holds, isKnown := r.doubted[key]
		if !isKnown {
			holds = d.holds(r, f)
			r.doubted[key] = holds
		}
		if holds {
			f.Severity = problem.Warning
			f.AddHint("this is only a warning, since " + d.reason)
			return
		}
	}
}

type (
	test     = func(*run, *finding) bool
	fileTest = func(tree *repo.Tree, file string) bool
)

func always(*run, *finding) bool { return true }

func anyFile(*repo.Tree, string) bool { return true }

func hasRule(rule string) test { return func(_ *run, f *finding) bool { return f.Rule == rule } }

func anywhere(holds fileTest) test {
	return func(r *run, f *finding) bool { return holds(r.Tree, f.path) }
}

// unbuilt is for a file that no deployment reads.
func unbuilt(holds fileTest) test {
	return func(r *run, f *finding) bool { return f.by == nil && r.readers[f.path] == nil && holds(r.Tree, f.path) }
}

func deployment(holds func(*plan.Result) bool) test {
	return func(_ *run, f *finding) bool { return f.by != nil && holds(f.by) }
}

// entry goes by the file with which the way to a finding begins. For a file that several deployments
// read, it must hold for them all. What a deployer reaches is meant, so then it takes one of the traits.
func entry(traits problem.Trait, holds fileTest) test {
	return func(r *run, f *finding) bool {
		all := r.readers[f.path]
		if f.by != nil {
			all = []*plan.Result{f.by}
		}
		return len(all) > 0 && !slices.ContainsFunc(all, func(by *plan.Result) bool {
			return by.Owner != nil && !f.Has(traits) || !holds(r.Tree, by.EntryFile())
		})
	}
}

func isKustomized(by *plan.Result) bool { return by.Build != nil }

func lacksChanges(_ *run, f *finding) bool {
	return f.by != nil && f.by.LacksChanges && !f.Has(problem.Refused)
}

func mayBePatched(by *plan.Result) bool { return by.Above != nil && by.Above.LacksChanges }

func isOverridden(by *plan.Result) bool { return by.IsOverridden }

func isFromBlankDefaults(by *plan.Result) bool {
	top := by.Top()
	return top != by && top.Owner == nil && top.Chart != nil && top.Chart.Chart.LeavesBlank(gitops.Clues)
}

func isAbsentFromUnsureSource(_ *run, f *finding) bool {
	return (f.Rule == problem.MissingPath || f.Rule == problem.MissingFile) && !f.by.Source.IsSure
}

// isAboutPinnedSource is false of a fault that this checkout has on its own, and of one that the deployer has.
func isAboutPinnedSource(_ *run, f *finding) bool {
	if f.by == nil || !f.by.IsPinned || f.Has(problem.NotYAML|problem.NeedsQuotes) {
		return false
	}
	_, isRead := f.by.Uses[f.path]
	return f.Has(problem.WhenDeployed) || !isRead && (f.by.Folder == "" || !repo.Holds(f.by.Folder, f.path))
}

func hasUnknownValues(_ *run, f *finding) bool {
	return f.by != nil && f.by.Chart != nil && f.by.Chart.HasUnknownValues
}

// leavesDeployWorking goes by the rule. Flux passes a release through kustomize, which refuses any repeat.
func leavesDeployWorking(_ *run, f *finding) bool {
	switch f.Rule {
	case problem.UnknownField:
		return f.by == nil || f.by.Method != kube.ServerSide
	case problem.DuplicateKey, problem.DuplicateResource:
		return f.by == nil || f.by.Tool != kube.FluxHelm
	}
	return slices.Contains([]string{problem.KubectlMisreads, "ambiguous-scalar", "helm-exponent", "probe-port"},
		f.Rule) ||
		strings.HasPrefix(f.Rule, "secret-") && f.Rule != "secret-base64"
}

func isTestSecret(_ *run, f *finding) bool {
	return f.by != nil && f.by.IsTest && f.Rule == "secret-whitespace"
}

func isTemplateKustomization(tree *repo.Tree, file string) bool {
	return repo.IsKustomization(file) && tree.IsAmongTemplates(file)
}

func isBase(tree *repo.Tree, file string) bool {
	return repo.IsKustomization(file) && tree.IsInBase(file)
}

func isInComponent(r *run, f *finding) bool {
	return f.by != nil && repo.IsKustomization(f.by.EntryFile()) && r.plan.IsComponent(filepath.Dir(f.by.EntryFile()))
}

func isCommentedOut(r *run, f *finding) bool {
	if f.by == nil {
		return r.readers[f.path] == nil && r.plan.IsCommentedOut(f.path)
	}
	file := f.by.EntryFile()
	return r.plan.IsCommentedOut(file) || repo.IsKustomization(file) && r.plan.IsCommentedOut(filepath.Dir(file))
}

func isUnlisted(r *run, f *finding) bool {
	top := f.by.Top()
	return top.Owner != nil && !top.IsBootstrap && r.Tree.IsBesideKustomization(top.EntryFile())
}

func isBesideBootstrap(r *run, f *finding) bool {
	return r.plan.HasBootstrap && !f.by.Top().IsBootstrap && (f.by.Tool == kube.Flux || f.by.Tool == kube.FluxHelm)
}

func isData(r *run, f *finding) bool { return f.by == nil && r.isData(f.path) }

func isOptionalPatch(r *run, f *finding) bool {
	return f.by == nil && isCommentedOut(r, f) && mayBePatch(r, f)
}

func mayBePatch(r *run, f *finding) bool {
	return f.by == nil && r.readers[f.path] == nil &&
		r.Tree.MayBePatch(f.path, r.plan.IsRead, f.Rule == "missing-field")
}
