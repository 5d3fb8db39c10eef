package edit

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"yamlsplit/internal/kube"
	"yamlsplit/internal/problem"
)

// omission is an object that --clean leaves out.
type omission struct {
	kind               string
	hasFinished        bool // it is a user's Job or Pod; otherwise the cluster made it
	mayHaveBeenAdopted bool
}

func omissionOf(o *kube.Object) (why omission, isLeftOut bool) {
	if o.IsMadeByCluster() {
		return omission{kind: o.Kind, mayHaveBeenAdopted: o.MayHaveBeenAdopted()}, true
	}
	return omission{kind: o.Kind, hasFinished: true}, o.HasFinished()
}

// tally counts the omissions of a run.
type tally struct {
	made, finished map[string]int // by kind
	maybeAdopted   int
}

func (t *tally) add(omissions []omission) {
	for _, o := range omissions {
		if o.hasFinished {
			t.finished[o.kind]++
		} else {
			t.made[o.kind]++
		}
		if o.mayHaveBeenAdopted {
			t.maybeAdopted++
		}
	}
}

func (t *tally) summary() (lines []string) {
	if len(t.made) > 0 {
		lines = append(lines, countByKind(t.made, "that a controller or the cluster made"))
	}
	if t.maybeAdopted > 0 {
		lines = append(lines, fmt.Sprintf("an operator owns %d of them; to keep any that you applied server-side, "+
			"export with --show-managed-fields", t.maybeAdopted))
	}
	if len(t.finished) > 0 {
		lines = append(lines, countByKind(t.finished, "that had finished, and would run again"))
	}
	return lines
}

func countByKind(counts map[string]int, reason string) string {
	kinds := slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b))
	})
	total := 0
	parts := make([]string, len(kinds))
	for i, kind := range kinds {
		total += counts[kind]
		parts[i] = fmt.Sprint(counts[kind], " ", kind)
	}
	return fmt.Sprintf("--clean left out %s %s: %s", problem.Count(total, "object"), reason, strings.Join(parts, ", "))
}
