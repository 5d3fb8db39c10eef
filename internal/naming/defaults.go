package naming

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"yamlsplit/internal/emit"
	"yamlsplit/internal/kube"
)

// Candidate is a document that needs a default file name.
type Candidate struct {
	kube.ID
	Number int // its place among the run's documents
	// Distinct tells it from others of its kind, namespace and name: its key or,
	// if its name is generated, its Fingerprint.
	Distinct string
	// Hook tells it from Helm hooks that have the same key.
	Hook kube.HookEvents
}

// Fingerprint returns a hash of the object's content that is the same in every run.
func Fingerprint(o *kube.Object) string { return shortHash(string(emit.JSON(nil, o.Root))) }

// How much a name says. Documents whose names collide each go up a level.
const (
	bare = iota
	withNamespace
	withGroup
	withHash
)

func (c *Candidate) stem(level int) string {
	if !c.IsNamed() {
		return Numbered(c.Number)
	}
	stem := strings.ToLower(c.Kind) + "-" + c.Name
	if c.Hook != 0 {
		stem += "_" + c.Hook.String()
	}
	if level >= withNamespace && c.Namespace != "" {
		stem += "_" + c.Namespace
	}
	if level >= withGroup && c.Group != "" {
		stem += "_" + c.Group
	}
	if level >= withHash && !c.Generated {
		stem += "_" + shortHash(c.Distinct)
	}
	return stem
}

// DefaultNames returns a file name for each candidate, distinct even where
// letter case is ignored. A name does not depend on the candidates' order.
func DefaultNames(candidates []Candidate, extension string) []string {
	candidates = withSharedHooksOnly(candidates)
	names := make([]string, len(candidates))
	levels := make([]int, len(candidates))
	holders := make(map[string][]int, len(candidates)) // by folded name
	crowded := map[string]bool{}
	assign := func(i int) {
		names[i] = Portable(candidates[i].stem(levels[i]) + extension)
		folded := Fold(names[i])
		holders[folded] = append(holders[folded], i)
		if len(holders[folded]) > 1 {
			crowded[folded] = true
		}
	}
	for i := range candidates {
		assign(i)
	}
	for len(crowded) > 0 {
		var raised []int
		for folded := range crowded {
			holders[folded] = slices.DeleteFunc(holders[folded], func(i int) bool {
				if levels[i] < withHash {
					raised = append(raised, i)
				}
				return levels[i] < withHash
			})
		}
		crowded = map[string]bool{}
		for _, i := range raised {
			levels[i]++
			assign(i)
		}
	}
	numberRemaining(candidates, names, holders, extension)
	return names
}

// withSharedHooksOnly clears Hook where no other candidate has the same key, so that it is no part of the name.
func withSharedHooksOnly(candidates []Candidate) []Candidate {
	uses := map[string]int{}
	for _, c := range candidates {
		if !c.Generated {
			uses[c.Distinct]++
		}
	}
	candidates = slices.Clone(candidates)
	for i, c := range candidates {
		if uses[c.Distinct] < 2 {
			candidates[i].Hook = 0
		}
	}
	return candidates
}

// numberRemaining numbers the documents that still share a name, in the order of their content.
func numberRemaining(candidates []Candidate, names []string, holders map[string][]int, extension string) {
	shared := maps.Clone(holders)
	maps.DeleteFunc(shared, func(_ string, group []int) bool { return len(group) < 2 })
	for _, folded := range slices.Sorted(maps.Keys(shared)) {
		group := shared[folded]
		slices.SortFunc(group, func(a, b int) int {
			return cmp.Compare(candidates[a].Distinct, candidates[b].Distinct)
		})
		n := 0
		for _, i := range group {
			for len(holders[Fold(names[i])]) > 0 {
				n++
				names[i] = Portable(candidates[i].stem(withHash) + "_" + strconv.Itoa(n) + extension)
			}
			holders[Fold(names[i])] = []int{i}
		}
	}
}
