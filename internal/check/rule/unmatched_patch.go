package rule

import "yamlsplit/internal/kustomize"

var unmatchedPatch = Rule{
	Name:    kustomize.UnmatchedPatch,
	Summary: "A patch's target selects no object",
	Help:    "kustomize silently leaves the patch out. Correct the target, or delete the patch.",
}
