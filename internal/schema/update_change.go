package schema

import (
	"fmt"
	"maps"
	"slices"

	"yamlsplit/internal/document"
	"yamlsplit/internal/problem"
)

// change is one place in both versions of an object. Either value may be absent, and they may be equal.
type change struct {
	*comparison
	old, new *stored
	path     string
	nearest  document.Node // the new value or, if that is not written, the nearest one around it that is
	above    document.Node // the nearest key above that
}

func (c change) field(path ...string) change {
	for _, name := range path {
		step := name
		if isHiddenKey(c.old.get(name)) || isHiddenKey(c.new.get(name)) {
			step = problem.Hidden
		}
		if c.path != "" {
			step = "." + step
		}
		c = c.within(step, c.old.get(name), c.new.get(name))
		if c.new.isWritten() {
			c.above = c.nearest.Key()
		}
	}
	return c
}

// isHiddenKey reports whether a value's key may be a secret that lost its indentation.
func isHiddenKey(s *stored) bool {
	if !s.isWritten() {
		return false
	}
	key := s.node.Key()
	return !IsDataKey(key.Text()) && key.MayBeSecret()
}

func (s *stored) isWritten() bool {
	return s != nil && !s.isServers && s.node.Kind() != document.Missing
}

// item pairs the new list's item at an index with an old one.
func (c change) item(i int, old *stored) change {
	return c.within(fmt.Sprintf("[%d]", i), old, c.new.items[i])
}

// items pairs the items that both lists have, by position.
func (c change) items() (pairs []change) {
	for i := range min(len(c.old.list()), len(c.new.list())) {
		pairs = append(pairs, c.item(i, c.old.items[i]))
	}
	return pairs
}

func (c change) within(step string, old, value *stored) change {
	c.old = old
	c.new = value
	c.path += step
	if value.isWritten() {
		c.nearest = value.node
	}
	return c
}

// keys returns those of either version, in order.
func (c change) keys() []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(c.old.entries())), maps.Keys(c.new.entries()))
	slices.Sort(keys)
	return slices.Compact(keys)
}

// allow takes fields out of both versions, so that no later rule compares them.
func (c change) allow(names ...string) {
	for _, name := range names {
		c.old.remove(name)
		c.new.remove(name)
	}
}

func (c change) isInBoth() bool { return c.old != nil && c.new != nil }

func (c change) isUnknown() bool {
	return c.old != nil && c.old.isUnknown || c.new != nil && c.new.isUnknown
}

// forbidChanges reports each difference in and below the place.
func (c change) forbidChanges() {
	switch {
	case c.old == c.new, c.isUnknown():
	case c.old == nil:
		c.forbidAddition()
	case c.new == nil:
		c.forbidRemoval()
	case len(c.new.items) > len(c.old.items):
		c.refuse("cannot get more items")
	case len(c.new.items) < len(c.old.items):
		c.refuse("cannot lose items")
	case !c.old.equals(c.new):
		c.refuse("cannot be changed" + c.fromTo())
	default:
		for _, key := range c.keys() {
			c.field(key).forbidChanges()
		}
		for _, item := range c.items() {
			item.forbidChanges()
		}
	}
}

// forbidChangesIfInBoth lets the value be added or removed.
func (c change) forbidChangesIfInBoth() {
	if c.isInBoth() {
		c.forbidChanges()
	}
}

// A null in a map is absent to client-side apply and empty to server-side apply, so it counts as either.
func (s *stored) isNull() bool { return s.node.Kind() == document.Null }

func (c change) forbidAddition() {
	switch {
	case c.old != nil || c.new == nil || c.new.isNull():
	case c.new.isServers:
		c.refuse("cannot be added, and this change gives it a default")
	default:
		c.refuse("cannot be added")
	}
}

func (c change) forbidRemoval() {
	if c.old != nil && c.new == nil && !c.old.isNull() {
		c.refuse("cannot be removed")
	}
}
