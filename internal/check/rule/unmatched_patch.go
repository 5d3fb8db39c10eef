package rule

import "yamlsplit/internal/problem"

var unmatchedPatch = Rule{
	Name:    problem.UnmatchedPatch,
	Summary: "A patch's target selects no object",
	Help:    "kustomize silently leaves the patch out. Correct the target, or delete the patch.",
}
