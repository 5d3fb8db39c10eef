package kustomize

import (
	"regexp"
	"slices"

	"sigs.k8s.io/kustomize/api/resource"

	"yamlsplit/internal/kube"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/render"
	"yamlsplit/internal/schema/lifecycle"
)

// This file finds the patches that have no object to apply to.

func (s *step) isTargeted() bool {
	return (s.kind == mergePatch || s.kind == jsonPatch) && !s.target().IsNull()
}

// surelyApplies reports whether a patch selects an object as that is written. It spares most builds a second run.
func (b *Build) surelyApplies(s *step) bool {
	selects := s.selector()
	isSelected := false
	for _, earlier := range b.sees[s] {
		if earlier.object != nil && !b.isOff(earlier) && selects(earlier.object.ID) {
			if earlier.deletes() {
				return false
			}
			isSelected = isSelected || earlier.kind == object
		}
	}
	return isSelected
}

// selector selects nothing if the target goes by labels or annotations, which other steps may have changed.
func (s *step) selector() func(kube.ID) bool {
	target := s.target()
	if target.IsNull() {
		return func(id kube.ID) bool { return id.Kind == s.object.Kind && id.Name == s.object.Name }
	}
	if get(target, "labelSelector").Text() != "" || get(target, "annotationSelector").Text() != "" {
		return func(kube.ID) bool { return false }
	}
	matcher := func(field string) func(string) bool {
		text := get(target, field).Text()
		if text == regexp.QuoteMeta(text) {
			return func(value string) bool { return text == "" || text == value }
		}
		expression, err := regexp.Compile("^(?:" + text + ")$")
		return func(value string) bool { return err == nil && expression.MatchString(value) }
	}
	group, version, kind := matcher("group"), matcher("version"), matcher("kind")
	namespace, name := matcher("namespace"), matcher("name")
	return func(id kube.ID) bool {
		return kind(id.Kind) && name(id.Name) && group(id.Group) && namespace(id.Namespace) && version(id.Version())
	}
}

// identity is the same for a patch in every build. One that is not in a file may be copied into many settings.
func (s *step) identity() string {
	if s.isSetting {
		return toJSON(s.entry.node)
	}
	return s.entry.node.Place().String()
}

// IdlePatches returns a warning for each patch whose target selects no object in any of the builds.
func IdlePatches(builds []*Build) (warnings []*problem.Problem) {
	isUsed := map[string]bool{}
	suspects := map[*Build][]*step{}
	for _, b := range builds {
		for _, s := range b.order {
			switch {
			case !s.isTargeted() || b.isOff(s):
			case b.Output == nil, b.isOpen[s], len(b.refused) > 0, isUsed[s.identity()], b.surelyApplies(s):
				isUsed[s.identity()] = true
			default:
				suspects[b] = append(suspects[b], s)
			}
		}
	}
	isCleared := func(s *step) bool { return isUsed[s.identity()] }
	probes := map[*Build]func() map[objectID][]*step{}
	for _, b := range builds {
		if suspects[b] = slices.DeleteFunc(suspects[b], isCleared); len(suspects[b]) > 0 {
			probes[b] = b.startMarked(markedOnly)
		}
	}
	for b, probe := range probes {
		mayHaveApplied := b.mayHaveApplied(probe())
		for _, s := range suspects[b] {
			isUsed[s.identity()] = isUsed[s.identity()] || mayHaveApplied(s)
		}
	}
	for _, b := range builds {
		for _, s := range slices.DeleteFunc(suspects[b], isCleared) {
			warnings = append(warnings, problemAt(s.target().Key(), problem.UnmatchedPatch,
				"this patch's target selects no object", "correct the target, or delete the patch").AsWarning())
		}
	}
	return warnings
}

// mayHaveApplied is true of every patch if an object is gone, as a local one is, and its marks with it.
func (b *Build) mayHaveApplied(writers map[objectID][]*step) func(*step) bool {
	hasMarked := map[*step]bool{}
	for _, steps := range writers {
		for _, s := range steps {
			hasMarked[s] = true
		}
	}
	isGone := func(s *step) bool {
		return (s.kind == object && s.holds != plugins || s.kind == generator) && !b.isOff(s) && !hasMarked[s]
	}
	isUnsure := writers == nil || slices.ContainsFunc(b.order, isGone)
	return func(s *step) bool { return isUnsure || hasMarked[s] }
}

// unappliedPatches returns the merge patches that may not have reached the output, so that they are still checked.
func (b *Build) unappliedPatches() *render.Output {
	isBuilt := map[[2]string]bool{}
	for _, o := range b.objects {
		isBuilt[[2]string{o.ID.Kind, o.ID.Name}] = true
	}
	var steps []*step
	var objects []render.Object
	for _, s := range b.order {
		if s.kind != mergePatch || s.deletes() || b.isOff(s) && !b.refused[s] {
			continue
		}
		hasApplied := !s.isTargeted() && (!b.isLenient(s) || isBuilt[[2]string{s.object.Kind, s.object.Name}])
		if b.refused[s] || !hasApplied && s.hasOwnSchema() && !b.surelyApplies(s) {
			steps = append(steps, s)
			objects = append(objects, render.Object{Text: s.patchAsJSON()})
		}
	}
	if len(steps) == 0 {
		return nil
	}
	o := b.builder.outputs.AddObjects(objects, func(f render.Field) render.Spot {
		return b.trace(steps[f.Index:f.Index+1], f)
	})
	o.From = b.From
	return o
}

// hasOwnSchema reports whether a patch's apiVersion and kind say what it is for. With a target, kustomize ignores both.
func (s *step) hasOwnSchema() bool {
	if !s.isTargeted() {
		return true
	}
	api, isBuiltIn := lifecycle.Find(s.object.APIVersion, s.object.Kind)
	kind := get(s.target(), "kind")
	return isBuiltIn && !api.IsRemovedIn(lifecycle.Newest) && len(lifecycle.Versions(s.object.Kind)) > 0 &&
		kind.Is(s.object.Kind) && (!s.hasRivalVersion() || get(s.target(), "version").Is(s.object.Version()))
}

// hasRivalVersion reports whether the patch's kind is served in another version too.
func (s *step) hasRivalVersion() bool {
	return slices.ContainsFunc(lifecycle.Versions(s.object.Kind), func(api lifecycle.API) bool {
		return api.APIVersion != s.object.APIVersion && !api.IsRemovedIn(lifecycle.Newest)
	})
}

// patchAsJSON returns a patch as kustomize types it, which makes every annotation text.
func (s *step) patchAsJSON() []byte {
	s.source.prepare()
	if r, err := resource.NewFactory(nil).FromBytes([]byte(s.text)); err == nil && r.SetAnnotations(r.GetAnnotations()) == nil {
		if text, err := r.MarshalJSON(); err == nil {
			return text
		}
	}
	return []byte(toJSON(s.node))
}
