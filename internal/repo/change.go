package repo

import (
	"regexp"
	"slices"
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/kube"
)

// Field is the keys that lead to a value, through any lists on the way.
type Field []string

func (f Field) leadsTo(other Field) bool {
	return len(f) <= len(other) && slices.Equal(f, other[:len(f)])
}

// Item picks one item of a list on the way to a field.
type Item struct {
	Depth int    // how many of the field's keys lead to the list
	Index int    // or anyIndex
	Name  string // or "", for any
}

const anyIndex = -1

func (i Item) excludes(other Item) bool {
	otherIndex := i.Index != other.Index && i.Index != anyIndex && other.Index != anyIndex
	otherName := i.Name != other.Name && i.Name != "" && other.Name != ""
	return i.Depth == other.Depth && (otherIndex || otherName)
}

// change is a field that a layer writes.
type change struct {
	target
	field Field
	items []Item
	// onlyAdds is set if what was there stays, as when a label is added.
	onlyAdds bool
}

// step moves the change down by a key.
func (c change) step(key string) change {
	c.field = append(slices.Clip(c.field), key)
	return c
}

// pick moves the change down into an item of a list.
func (c change) pick(index int, name string) change {
	c.items = append(slices.Clip(c.items), Item{len(c.field), index, name})
	return c
}

func (c change) overwrites(field Field, items []Item) bool {
	isElsewhere := func(own Item) bool { return slices.ContainsFunc(items, own.excludes) }
	return !c.onlyAdds && c.field.leadsTo(field) && !slices.ContainsFunc(c.items, isElsewhere)
}

// target is the objects that a change applies to. Selectors are not followed, so it may take in too many.
type target struct {
	kind, name matcher
}

func newTarget(kind, name string) target { return target{newMatcher(kind), newMatcher(name)} }

func targetOf(n document.Node) target { return newTarget(n.Get("kind").Text(), n.Get("name").Text()) }

func (t target) matches(id kube.ID) bool {
	// An overlay may know an object by its name with a prefix or suffix.
	return t.kind.matches(id.Kind) && (strings.Contains(t.name.text, id.Name) || t.name.matches(id.Name))
}

// matcher is text that kustomize takes for a regular expression. The zero value matches everything.
type matcher struct {
	text    string
	pattern *regexp.Regexp // nil for plain text
}

func newMatcher(text string) matcher {
	if !strings.ContainsAny(text, `*+?|([^$\`) {
		return matcher{text: text}
	}
	pattern, err := regexp.Compile("^(?:" + text + ")$")
	if err != nil || HasVariable([]byte(text)) {
		return matcher{}
	}
	return matcher{text, pattern}
}

func (m matcher) matches(text string) bool {
	mayBeAnything := strings.Contains(text, "$")
	return m.text == "" || m.text == text || mayBeAnything || m.pattern != nil && m.pattern.MatchString(text)
}
