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

// This file finds the steps that wrote each object, by a second run in which each step leaves an annotation.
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

// StartTracing begins the run that the source of a finding needs. That lets several builds do it at once.
func (b *Build) StartTracing() {
	if b.marks == nil && b.Output != nil {
		b.marks = b.startMarked(marked)
	}
}

// startMarked returns a function that waits for the writers of each object, in order. That returns nil if the run fails.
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
			for _, id := range slices.SortedFunc(slices.Values(o.Marks), func(x, y int) int { return cmp.Compare(rank[x], rank[y]) }) {
				if i, isOwn := rank[id]; isOwn {
					writers[o.ID] = append(writers[o.ID], b.order[i])
				}
			}
		}
		return writers
	})
}

// writersOf returns the steps that wrote an object. Where marks do not tell, it goes by the kind and the name.
func (b *Build) writersOf(id objectID) []*step {
	b.StartTracing()
	if writers := b.marks()[id]; len(writers) > 0 {
		return writers
	}
	var writers []*step
	longest := 1
	for _, s := range b.order {
		written := kube.Identify(s.node)
		if s.source == nil || written.Kind != id.Kind || !strings.Contains(id.Name, written.Name) {
			continue
		}
		if len(written.Name) > longest {
			writers = nil
			longest = len(written.Name)
		}
		if len(written.Name) == longest {
			writers = append(writers, s)
		}
	}
	return writers
}
