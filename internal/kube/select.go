package kube

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"yamlsplit/internal/document"
)

// Patterns are globs on the parts of an identity. Letter case is ignored.
type Patterns struct {
	KindNames, Kinds, Names, Groups, Namespaces []string
}

// Selection is a choice of objects, as the user gives it.
type Selection struct {
	Include, Exclude Patterns
	Labels           string // a Kubernetes label selector
	OnlyKubernetes   bool
}

// Selector applies a Selection. The zero Selector takes everything.
type Selector struct {
	selection Selection
	labels    labels.Selector // nil if there is none
	isSet     bool
}

// NewSelector checks a Selection and prepares it.
func NewSelector(s Selection) (Selector, error) {
	selector := Selector{selection: s, isSet: s.OnlyKubernetes || s.Labels != ""}
	for _, p := range []Patterns{s.Include, s.Exclude} {
		for _, pattern := range p.KindNames {
			if kind, name, _ := strings.Cut(pattern, "/"); kind == "" || name == "" {
				return Selector{}, fmt.Errorf("the pattern %q is not of the form kind/name, such as 'Secret/*'",
					pattern)
			}
		}
		globs := slices.Concat(p.KindNames, p.Kinds, p.Names, p.Groups, p.Namespaces)
		if err := CheckGlobs(globs); err != nil {
			return Selector{}, err
		}
		selector.isSet = selector.isSet || len(globs) > 0
	}
	if s.Labels == "" {
		return selector, nil
	}
	parsed, err := labels.Parse(s.Labels)
	if err != nil {
		return Selector{}, fmt.Errorf("the label selector %q is not of the form 'a=b,c!=d,e in (f,g),h,!i': %w",
			s.Labels, err)
	}
	selector.labels = parsed
	return selector, nil
}

// Select reports whether the object is chosen. From a List that was kept whole it removes the
// items that are not, and the List is chosen if any is left.
func (s *Selector) Select(o *Object) bool {
	if !s.isSet {
		return true
	}
	unwanted, isChosen := s.sift(o, false)
	if isChosen && len(unwanted) > 0 {
		o.Edit(o.Root.Without(unwanted))
	}
	return isChosen
}

// sift examines an object and, in a List, its items. Naming a List's own kind or name includes all of its items.
func (s *Selector) sift(o *Object, isIncluded bool) (unwanted []document.Node, isChosen bool) {
	in, ex := &s.selection.Include, &s.selection.Exclude
	if ex.matchKindOrName(o) {
		return nil, false
	}
	isIncluded = isIncluded || len(in.KindNames)+len(in.Kinds)+len(in.Names) == 0 || in.matchKindOrName(o)
	if !o.HoldsItems() {
		return nil, isIncluded && s.passes(o)
	}
	for _, item := range o.Items() {
		below, isItemChosen := s.sift(item, isIncluded)
		if !isItemChosen {
			below = []document.Node{item.Root}
		}
		unwanted = append(unwanted, below...)
		isChosen = isChosen || isItemChosen
	}
	return unwanted, isChosen
}

// passes applies what narrows the choice. As in kubectl-slice, the patterns on kind and name do not: they are
// alternatives.
func (s *Selector) passes(o *Object) bool {
	in, ex := &s.selection.Include, &s.selection.Exclude
	switch {
	case s.selection.OnlyKubernetes && (!o.IsKubernetes() || !o.IsNamed()),
		len(in.Groups) > 0 && !in.matchGroup(o),
		len(in.Namespaces) > 0 && !MatchAny(in.Namespaces, o.Namespace),
		ex.matchGroup(o), MatchAny(ex.Namespaces, o.Namespace):
		return false
	}
	return s.labels == nil || s.labels.Matches(labelSet{o.Root.Get("metadata", "labels")})
}

func (p *Patterns) matchKindOrName(o *Object) bool {
	matchBoth := func(pattern string) bool {
		kind, name, _ := strings.Cut(pattern, "/")
		return match(kind, o.Kind) && match(name, o.Name)
	}
	return MatchAny(p.Kinds, o.Kind) || MatchAny(p.Names, o.Name) || slices.ContainsFunc(p.KindNames, matchBoth)
}

// matchGroup takes both "" and "core" for the core group.
func (p *Patterns) matchGroup(o *Object) bool {
	return o.APIVersion != "" && (MatchAny(p.Groups, o.Group) || o.Group == "" && MatchAny(p.Groups, "core"))
}

// CheckGlobs refuses a pattern that MatchAny could not read.
func CheckGlobs(patterns []string) error {
	for _, pattern := range patterns {
		if _, err := path.Match(pattern, ""); err != nil {
			return fmt.Errorf("the glob %q is malformed", pattern)
		}
	}
	return nil
}

// MatchAny reports whether one of the globs matches text. Letter case is ignored.
func MatchAny(patterns []string, text string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return match(pattern, text) })
}

func match(pattern, text string) bool {
	// A name is not a path, so "*" may cross a slash.
	fold := func(s string) string { return strings.ReplaceAll(strings.ToLower(s), "/", "\x00") }
	matched, _ := path.Match(fold(pattern), fold(text))
	return matched
}
