package repo

import (
	"slices"

	"yamlsplit/internal/kube"
)

// Reach is in how many of the builds that hold an object a field gets written.
type Reach uint8

// The reaches.
const (
	NoBuild Reach = iota
	SomeBuilds
	EveryBuild
)

// Overwrites says in which builds a field of an object gets another value.
// With no items, a change to any item of a list counts.
func (t *Tree) Overwrites(file string, id kube.ID, field Field, items []Item) Reach {
	return t.reach(file, id, func(c change) bool { return c.overwrites(field, items) })
}

// Touches reports whether any build writes a field, a value in it or one that holds it.
func (t *Tree) Touches(file string, id kube.ID, field Field) bool {
	return t.reach(file, id, func(c change) bool {
		return c.field.leadsTo(field) || field.leadsTo(c.field) && !c.field.isNamespace()
	}) != NoBuild
}

// isNamespace marks the fields that nearly every layer writes, and on which nothing else depends.
func (f Field) isNamespace() bool { return len(f) > 0 && f[len(f)-1] == "namespace" }

// inquiry is one question about one object, put to the layers above its file.
type inquiry struct {
	*Tree
	id      kube.ID
	counts  func(change) bool
	answers map[*layer]Reach
}

func (t *Tree) reach(file string, id kube.ID, counts func(change) bool) Reach {
	file = t.Resolve(file)
	t.lookAround(file)
	q := inquiry{t, id, counts, map[*layer]Reach{}}
	return q.above(file, t.listedBy[file])
}

// above joins the answers of the layers that list a file or folder. If there are none, a deployer may build it.
func (q *inquiry) above(path string, layers []*layer) Reach {
	var answers []Reach
	for _, l := range layers {
		answers = append(answers, q.from(l))
	}
	if len(answers) == 0 || slices.Min(answers) != EveryBuild {
		isWritten := func(l *layer) bool { return q.writes(l, map[*layer]bool{}) }
		if slices.ContainsFunc(q.deployersOf(path), isWritten) {
			return EveryBuild
		}
	}
	switch {
	case len(answers) == 0:
		return NoBuild
	case slices.Min(answers) == slices.Max(answers):
		return answers[0]
	}
	return SomeBuilds
}

func (q *inquiry) from(l *layer) Reach {
	answer, known := q.answers[l]
	if known {
		return answer
	}
	q.answers[l] = NoBuild // kustomizations may list each other in a circle
	answer = EveryBuild
	if !q.writes(l, map[*layer]bool{}) {
		answer = q.above(l.folder, l.users)
	}
	q.answers[l] = answer
	return answer
}

// writes reports whether a layer or one of its components makes a change that counts.
func (q *inquiry) writes(l *layer, seen map[*layer]bool) bool {
	if seen[l] {
		return false
	}
	seen[l] = true
	applies := func(c change) bool { return q.counts(c) && c.matches(q.id) }
	return slices.ContainsFunc(l.settingChanges(q.id), applies) || slices.ContainsFunc(q.edits(l), applies) ||
		slices.ContainsFunc(l.components, func(component *layer) bool { return q.writes(component, seen) })
}
