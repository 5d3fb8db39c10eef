package kustomize

import (
	"regexp"
	"slices"
	"sync"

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
	target, isSelected := s.selector(), false
	for _, earlier := range b.sees[s] {
		if earlier.object != nil && !b.isOff(earlier) && target.matches(earlier.object.ID) {
			if earlier.deletes() {
				return false
			}
			isSelected = isSelected || earlier.kind == object && !target.hasLabels
		}
	}
	return isSelected
}

// selector is what a patch selects, as far as an object's identity tells.
type selector struct {
	group, version, kind, namespace, name func(string) bool
	// hasLabels is set if it also goes by labels or annotations, which other steps may have changed.
	hasLabels bool
}

func (s *step) selector() *selector {
	if s.selects != nil {
		return s.selects
	}
	target := s.target()
	field := func(name string) func(string) bool { return matcher(get(target, name).Text()) }
	s.selects = &selector{
		field("group"), field("version"), field("kind"), field("namespace"), field("name"),
		get(target, "labelSelector").Text() != "" || get(target, "annotationSelector").Text() != "",
	}
	if target.IsNull() {
		s.selects.kind = matcher(regexp.QuoteMeta(s.object.Kind))
		s.selects.name = matcher(regexp.QuoteMeta(s.object.Name))
	}
	return s.selects
}

// matcher takes a regular expression for a whole value, or "" for any value.
func matcher(text string) func(string) bool {
	if text == regexp.QuoteMeta(text) {
		return func(value string) bool { return text == "" || text == value }
	}
	expression, err := regexp.Compile("^(?:" + text + ")$")
	return func(value string) bool { return err == nil && expression.MatchString(value) }
}

func (s *selector) matchesName(kind, name string) bool { return s.kind(kind) && s.name(name) }

func (s *selector) matches(id kube.ID) bool {
	return s.matchesName(id.Kind, id.Name) && s.group(id.Group) && s.namespace(id.Namespace) && s.version(id.Version())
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
	type suspect struct {
		*step
		in *Build
	}
	var suspects []suspect
	isUsed := map[string]bool{}
	for _, b := range builds {
		for _, s := range b.order {
			switch {
			case !s.isTargeted() || b.isOff(s):
			case b.Output == nil, b.isOpen[s], len(b.refused) > 0, isUsed[s.identity()], b.surelyApplies(s):
				isUsed[s.identity()] = true
			default:
				suspects = append(suspects, suspect{s, b})
			}
		}
	}
	isCleared := func(s suspect) bool { return isUsed[s.identity()] }
	suspects = slices.DeleteFunc(suspects, isCleared)
	probes := map[*layer]func(*step) bool{}
	for _, s := range suspects {
		if l := s.in.within[s.step]; probes[l] == nil {
			probes[l] = s.in.startProbe(l)
		}
	}
	for _, s := range suspects {
		isUsed[s.identity()] = isCleared(s) || probes[s.in.within[s.step]](s.step)
	}
	for _, s := range slices.DeleteFunc(suspects, isCleared) {
		warnings = append(warnings, problemAt(s.target().Key(), problem.UnmatchedPatch,
			"this patch's target selects no object", "correct the target, or delete the patch").AsWarning())
	}
	return warnings
}

// startProbe builds one of the layers with marks. What it returns waits, and says whether a patch may have applied.
func (b *Build) startProbe(l *layer) func(*step) bool {
	probe := b.builder.newBuild(b.Request, l)
	probe.stepsOf = b.stepsOf
	probe.diagnoses = b.diagnoses
	probe.replan()
	wait := probe.startMarked(markedOnly)
	mayHaveApplied := sync.OnceValue(func() func(*step) bool { return probe.mayHaveApplied(wait()) })
	return func(s *step) bool { return mayHaveApplied()(s) }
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
	if r, err := resource.NewFactory(nil).FromBytes([]byte(s.text)); err == nil &&
		r.SetAnnotations(r.GetAnnotations()) == nil {
		if text, err := r.MarshalJSON(); err == nil {
			return text
		}
	}
	return []byte(toJSON(s.node))
}
