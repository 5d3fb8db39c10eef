package kustomize

import (
	"slices"
	"sort"
	"strings"

	"yamlsplit/internal/pattern"
)

// This file finds the steps that kustomize refuses.

const mostRefusals = 50

// diagnose reports each step that kustomize refuses, and returns what it makes of the others.
func (b *Build) diagnose() (built result, err error) {
	b.diagnoses = true
	for _, s := range b.order {
		if s.source != nil {
			s.source.prepare()
		}
	}
	for range mostRefusals {
		b.replan()
		built, err = b.builder.run(b.job(len(b.order), plain), &b.budget)
		if err != nil || built.Failure == "" {
			break
		}
		s, err := b.findRefused(built.Failure)
		if s == nil {
			return built, err
		}
		b.reportRefusal(s, built.Failure)
		b.refuse(s)
	}
	return built, err
}

// refuse leaves a step out. Each refusal takes several runs to find, so
// at a file's third, as when it repeats another file, the rest of that file goes too.
func (b *Build) refuse(s *step) {
	const mostInFile = 3
	b.refused[s] = true
	steps := b.stepsOf[s.entry]
	refused := slices.DeleteFunc(slices.Clone(steps), func(other *step) bool { return !b.refused[other] })
	if len(refused) >= mostInFile && s.kind == object {
		for _, later := range steps[slices.Index(steps, s):] {
			b.refused[later] = true
		}
	}
}

var address = pattern.Lazy(`0x[0-9a-f]+`)

// findRefused returns the first step with which kustomize fails as it does with all of them, or nil.
func (b *Build) findRefused(failure string) (refused *step, err error) {
	if s := b.namedPatch(failure); s != nil || len(b.order) == 0 {
		return s, nil
	}
	want := address().ReplaceAllString(failure, "")
	i := sort.Search(len(b.order)-1, func(i int) bool {
		var built result
		if err == nil {
			built, err = b.builder.run(b.job(i+1, verdictOnly), &b.budget)
		}
		return address().ReplaceAllString(built.Failure, "") == want
	})
	if err != nil || b.isOff(b.order[i]) {
		return nil, err
	}
	return b.order[i], nil
}

// namedPatch spares the search for the commonest error, which names a merge patch that has no object.
func (b *Build) namedPatch(failure string) (named *step) {
	_, id, _ := strings.Cut(failure, "no matches for Id ")
	id, _, _ = strings.Cut(id, ";")
	id = id[:max(0, strings.LastIndex(id, "."))] // less the namespace
	for _, s := range b.order {
		if s.kind != mergePatch || s.isTargeted() || b.isOff(s) || b.isLenient(s) {
			continue
		}
		if strings.HasPrefix(id, s.object.Kind+".") && strings.HasSuffix(id, "/"+s.object.Name) {
			if named != nil {
				return nil
			}
			named = s
		}
	}
	return named
}
