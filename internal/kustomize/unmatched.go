package kustomize

import (
	"maps"
	"slices"

	"yamlsplit/internal/problem"
)

// noteIdlePatches records which patches with a target selected an object, given the steps that marked the output.
func (a *attempt) noteIdlePatches(marked map[*step]bool) {
	isTargeted := func(s *step) bool { return (s.kind == mergePatch || s.kind == jsonPatch) && !s.target().IsNull() }
	seemsIdle := func(s *step) bool { return isTargeted(s) && !marked[s] && !a.isOpen[s] }
	isGone := func(s *step) bool {
		return (s.kind == object && s.holds == objects || s.kind == generator) && s.value != "" && !marked[s]
	}
	if slices.ContainsFunc(a.order, seemsIdle) && slices.ContainsFunc(a.order, isGone) {
		// Objects were deleted, and their marks with them.
		marked = maps.Clone(marked)
		if probe, err := a.run(len(a.order), true); err == nil {
			for _, r := range probe.Resources() {
				for _, s := range a.takeMarks(r) {
					marked[s] = true
				}
			}
		}
	}
	isUnsure := slices.ContainsFunc(a.order, isGone) || len(a.refused) > 0
	for _, s := range a.order {
		if wasIdle, known := a.isIdle[s]; isTargeted(s) && s.value != "" && (wasIdle || !known) {
			a.isIdle[s] = seemsIdle(s) && !isUnsure
		}
	}
}

// reportIdlePatches warns of the patches that did nothing in any build. A deployer's patch has a step in each.
func (b *builder) reportIdlePatches() {
	isUsed := map[problem.Place]bool{}
	for s, isIdle := range b.isIdle {
		if !isIdle {
			isUsed[b.origin(s.target()).Place()] = true
		}
	}
	for _, s := range b.steps {
		if b.isIdle[s] && !isUsed[b.origin(s.target()).Place()] {
			b.warnInInput(b.fault(s.target().Key(), UnmatchedPatch, "this patch's target selects no object",
				"correct the target, or delete the patch"))
		}
	}
}
