package kustomize

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/api/resource"

	"yamlsplit/internal/kube"
	"yamlsplit/internal/worker"
)

// This file finds the steps that wrote an object. Where names do not tell, each step leaves a mark in a second run.
// kustomize's own origin annotations name only a file, and no patch. Marks can change what kustomize accepts and
// can make it much slower, so nothing but the place of a finding depends on that run.

// markPrefix and a step's id make an annotation. kustomize keeps those with its own prefix through any patch.
const markPrefix = "internal.config.kubernetes.io/yamlsplit-"

func (s *step) mark() string { return markPrefix + strconv.Itoa(s.id) }

// marker returns a patch that only marks what the step's target selects.
func (s *step) marker() string {
	path := "/metadata/annotations/" + escapePointer.Replace(s.mark())
	return s.patchWith(`[{"op":"add","path":`+quote(path)+`,"value":"1"}]`, toJSON(s.target()))
}

// takeMarks returns the ids of the steps that marked an object.
func takeMarks(r *resource.Resource) (ids []int) {
	for key := range r.GetAnnotations() {
		if digits, isMark := strings.CutPrefix(key, markPrefix); isMark {
			if id, err := strconv.Atoi(digits); err == nil {
				ids = append(ids, id)
			}
		}
	}
	return ids
}

// startMarked returns a function that waits for the writers of each object, in order. That returns nil if the run
// fails.
func (b *Build) startMarked(m mode) func() map[objectID][]*step {
	wait := b.builder.start(b.job(len(b.order), m), new(worker.Budget))
	return sync.OnceValue(func() map[objectID][]*step {
		built, err := wait()
		if err != nil || built.Failure != "" {
			return nil
		}
		rank := make(map[int]int, len(b.order))
		for i, s := range b.order {
			rank[s.id] = i
		}
		writers := make(map[objectID][]*step, len(built.Objects))
		for _, o := range built.Objects {
			byRank := func(x, y int) int { return cmp.Compare(rank[x], rank[y]) }
			for _, id := range slices.SortedFunc(slices.Values(o.Marks), byRank) {
				if i, isOwn := rank[id]; isOwn {
					writers[o.ID] = append(writers[o.ID], b.order[i])
				}
			}
		}
		return writers
	})
}

// writersOf returns the steps that wrote an object. Most objects have one likely source, which spares the second run.
func (b *Build) writersOf(id objectID) []*step {
	if known, isKnown := b.writers[id]; isKnown {
		return known
	}
	sources := b.likelySources(id)
	var writers []*step
	if len(sources) != 1 {
		if b.marks == nil {
			b.marks = b.startMarked(marked)
		}
		writers = b.marks()[id]
	}
	if len(writers) == 0 && len(sources) > 0 {
		writers = slices.Concat(sources[:1], b.likelyPatches(sources[0], id))
	}
	b.writers[id] = writers
	return writers
}

// likelySources returns the objects and generators of an object's kind whose names are in its own.
// If nothing adds to names, they must be the same.
func (b *Build) likelySources(id objectID) (sources []*step) {
	addsToNames := slices.ContainsFunc(b.order, func(s *step) bool {
		return s.name == "namePrefix" || s.name == "nameSuffix" || s.name == "transformers"
	})
	for _, s := range b.order {
		kind, name := s.identify()
		isNamed := name == id.Name || name == kube.WithoutHash(id.Name) ||
			addsToNames && strings.Contains(id.Name, name)
		if kind == id.Kind && isNamed && s.kind != mergePatch && s.holds != plugins && !b.isOff(s) {
			sources = append(sources, s)
		}
	}
	if len(sources) < 2 {
		return sources
	}
	// Of several, the longest name explains the most, and then the same namespace.
	likeness := func(s *step) int {
		_, name := s.identify()
		if s.object != nil && s.object.Namespace == id.Namespace && id.Namespace != "" {
			return 2*len(name) + 1
		}
		return 2 * len(name)
	}
	best := likeness(slices.MaxFunc(sources, func(x, y *step) int { return likeness(x) - likeness(y) }))
	return slices.DeleteFunc(sources, func(s *step) bool { return likeness(s) < best && s.kind != generator })
}

// identify returns the kind and name of an object, a generator's object or a merge patch.
func (s *step) identify() (kind, name string) {
	switch {
	case s.object != nil:
		return s.object.Kind, s.object.Name
	case s.name == "configMapGenerator":
		return "ConfigMap", get(s.node, "name").Text()
	case s.name == "secretGenerator":
		return "Secret", get(s.node, "name").Text()
	}
	return "", ""
}

// likelyPatches returns the patches that may have selected an object, by its first name or its last.
func (b *Build) likelyPatches(source *step, id objectID) (patches []*step) {
	_, first := source.identify()
	for _, s := range b.order {
		if s.kind != mergePatch && s.kind != jsonPatch || b.isOff(s) || s.kind == jsonPatch && !s.isTargeted() {
			continue
		}
		_, named := s.identify()
		if s.isTargeted() {
			named = get(s.target(), "name").Text()
		}
		isBetween := strings.Contains(named, first) && strings.Contains(id.Name, named)
		selects := s.selector()
		maySelect := func(name string) bool { return selects.matchesName(id.Kind, name) }
		if (maySelect(first) || maySelect(id.Name) || isBetween && maySelect(named)) &&
			slices.Contains(b.sees[s], source) {
			patches = append(patches, s)
		}
	}
	return patches
}
