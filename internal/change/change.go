// Package change compares what a tree deploys with what its base deployed. It pairs the two sides' parts and then
// their objects, and finds the updates that the rules must judge, and the data that merging would delete.
package change

import (
	"bytes"
	"cmp"
	"slices"

	"yamlsplit/internal/check/rule"
	"yamlsplit/internal/pipeline"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/unchecked"
)

// Change is what merging would do.
type Change struct {
	// Updates are by the name of an input, and then as rule.Input has them.
	Updates map[string]map[string]*rule.Update
	// Deletions are warnings, at places in the base's inputs.
	Deletions []*problem.Problem
	Unchecked []unchecked.Item
}

// Sides are the parts before and after a change.
type Sides struct {
	Base, Head []*Part
	// IsExport is set if the base's files may be all that a cluster or a release has, under any names.
	IsExport bool
	// Reading is how the user's files are read.
	Reading pipeline.Options
}

// comparison is the state of one call of Compare.
type comparison struct {
	Sides
	Change
	// clusters has the head's name for each of the base's clusters that has another.
	clusters map[string]string
	// unpaired has the parts that only the head has, by name.
	unpaired map[string][]*Part
	// before and after have the objects of the parts that differ.
	before, after index
	fates         map[*Part]*fate
}

// Compare reads only the parts that differ, and those that would be deleted.
func Compare(sides Sides) Change {
	c := &comparison{
		Sides: sides, Change: Change{Updates: map[string]map[string]*rule.Update{}},
		clusters: map[string]string{}, unpaired: map[string][]*Part{}, fates: map[*Part]*fate{},
	}
	c.pairParts()
	c.before = c.indexOf(c.Base, c.clusterInHead)
	c.after = c.indexOf(c.Head, func(p *Part) string { return p.Cluster })
	for _, part := range c.Head {
		if part.IsWanted && part.differs() {
			c.findUpdates(part)
		}
	}
	for _, part := range c.Base {
		if part.IsWanted {
			c.findDeletions(part)
		}
	}
	return c.Change
}

// pairParts goes by cluster and name. A cluster is known by the file with which it begins,
// so the parts of a file that was moved are paired by their names alone.
func (c *comparison) pairParts() {
	pairBy(c.Base, c.Head, func(p *Part) string { return p.Cluster + "\x00" + p.name() })
	isLeftOver := func(p *Part) bool { return p.twin == nil && p.IsEntryUnshared }
	pairBy(filter(c.Base, isLeftOver), filter(c.Head, isLeftOver), (*Part).name)
	for _, part := range c.Base {
		if part.twin != nil && part.IsEntryUnshared {
			c.clusters[part.Cluster] = part.twin.Cluster
		}
	}
	for _, part := range c.Head {
		if part.twin == nil {
			c.unpaired[part.name()] = append(c.unpaired[part.name()], part)
		}
	}
}

// pairBy pairs, in their order, the parts of which both sides have equally many with one key.
func pairBy(base, head []*Part, key func(*Part) string) {
	before, after := map[string][]*Part{}, map[string][]*Part{}
	for _, part := range base {
		before[key(part)] = append(before[key(part)], part)
	}
	for _, part := range head {
		after[key(part)] = append(after[key(part)], part)
	}
	for key, parts := range before {
		for i, part := range parts {
			if len(parts) == len(after[key]) {
				part.twin = after[key][i]
				part.twin.twin = part
			}
		}
	}
}

func filter[T any](all []T, holds func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(each T) bool { return !holds(each) })
}

func (p *Part) differs() bool {
	isSame := func(a, b Input) bool { return bytes.Equal(a.Text, b.Text) }
	return p.twin == nil || p.Namespace != p.twin.Namespace || p.Replaces(p.twin.Deployment) ||
		!slices.EqualFunc(p.Inputs, p.twin.Inputs, isSame)
}

func (c *comparison) indexOf(parts []*Part, clusterOf func(*Part) string) index {
	differing := filter(parts, (*Part).differs)
	pipeline.InParallel(len(differing), func(i int) { differing[i].read(c.Reading) })
	x := newIndex()
	for _, part := range differing {
		for _, o := range part.objects {
			x.add(clusterOf(part), o)
		}
	}
	return x
}

// clusterInHead takes a part of the base.
func (c *comparison) clusterInHead(old *Part) string {
	return cmp.Or(c.clusters[old.Cluster], old.Cluster)
}

func (c *comparison) skip(what, detail string) {
	c.Unchecked = append(c.Unchecked, unchecked.One(unchecked.NotCompared, what, detail))
}
