package kube

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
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
}

// NewSelector checks a Selection and prepares it.
func NewSelector(s Selection) (Selector, error) {
	for _, p := range []Patterns{s.Include, s.Exclude} {
		for _, pattern := range p.KindNames {
			if kind, name, _ := strings.Cut(pattern, "/"); kind == "" || name == "" {
				return Selector{}, fmt.Errorf("the pattern %q is not of the form kind/name, such as 'Secret/*'",
					pattern)
			}
		}
		if err := CheckGlobs(slices.Concat(p.KindNames, p.Kinds, p.Names, p.Groups, p.Namespaces)); err != nil {
			return Selector{}, err
		}
	}
	if s.Labels == "" {
		return Selector{selection: s}, nil
	}
	parsed, err := labels.Parse(s.Labels)
	if err != nil {
		return Selector{}, fmt.Errorf("the label selector %q is not of the form 'a=b,c!=d,e in (f,g),h,!i': %w",
			s.Labels, err)
	}
	return Selector{s, parsed}, nil
}

// Selects reports whether the object is chosen. As in kubectl-slice, the
// patterns on kind and name are alternatives; everything else narrows the choice.
func (s *Selector) Selects(o *Object) bool {
	in, ex := &s.selection.Include, &s.selection.Exclude
	switch {
	case s.selection.OnlyKubernetes && (!o.IsKubernetes() || !o.IsNamed()),
		len(in.KindNames)+len(in.Kinds)+len(in.Names) > 0 && !in.matchKindOrName(o),
		len(in.Groups) > 0 && !in.matchGroup(o),
		len(in.Namespaces) > 0 && !MatchAny(in.Namespaces, o.Namespace),
		ex.matchKindOrName(o), ex.matchGroup(o), MatchAny(ex.Namespaces, o.Namespace):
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
