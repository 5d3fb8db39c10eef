package rule

import (
	"fmt"
	"slices"

	"yamlsplit/internal/document"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/schema"
)

var brokenReference = Rule{
	Name:      "broken-reference",
	Summary:   "An object refers to a key or a port that another object in the input lacks",
	Help:      "The pod will not start, or traffic will not arrive. Correct the name, or add the key or port.",
	AppliesTo: wholeObjects,
	gatherer:  func() gatherer { return &references{targets: map[target]*owner{}} },
}

// mostKeySuggestions bounds the time spent on guessing which key was meant.
const mostKeySuggestions = 200

// names is a list of keys or ports.
type names []string

func (n *names) add(node document.Node) {
	if !node.IsNull() {
		*n = append(*n, node.Text())
	}
}

// reference is the use of a key of a Secret or ConfigMap, or of a Service's port.
type reference struct {
	target
	part string
	// at is the finding that it may become, still without words. A node would keep the document in memory.
	at   *problem.Problem
	from *entry
}

// owner is the keys or ports under one name. If several objects have that name, any one of them will do.
type owner struct {
	parts    names
	isSorted bool
}

// has is for when the input has ended. Most owners are never asked, so only then are the parts sorted.
func (o *owner) has(part string) bool {
	if !o.isSorted {
		slices.Sort(o.parts)
		o.parts = slices.Compact(o.parts)
		o.isSorted = true
	}
	_, found := slices.BinarySearch(o.parts, part)
	return found
}

func (o *owner) add(parts names) { o.parts = append(o.parts, parts...) }

// references finds the keys and ports that their objects lack. An object that
// is not in the input may be in the cluster, so nothing is said of it.
type references struct {
	targets map[target]*owner
	uses    []reference
	pods    podPorts
}

func (r *references) gather(s *subject) fact {
	if !s.IsKubernetes() || s.IsCustom() {
		return nil
	}
	self := target{s.Kind, s.Namespace, s.Name}
	parts := partsOf(s)
	uses := referencesIn(s)
	addPods := r.pods.gather(s)
	if len(parts) == 0 && len(uses) == 0 && addPods == nil {
		return nil
	}
	return func(e entry) {
		if len(parts) > 0 {
			if r.targets[self] == nil {
				r.targets[self] = &owner{}
			}
			r.targets[self].add(parts)
		}
		for _, use := range uses {
			use.from = &e
			r.uses = append(r.uses, use)
		}
		if addPods != nil {
			addPods(e)
		}
	}
}

// partsOf returns an object's keys or ports. One that has none is taken to be filled in by a controller.
func partsOf(s *subject) names {
	var parts names
	switch {
	case s.IsSecret() && s.Root.Get("type").Is("kubernetes.io/service-account-token"):
	case s.IsSecret(), s.Is("", "ConfigMap"):
		for _, field := range [...]string{"data", "stringData", "binaryData"} {
			for key := range s.Root.Get(field).Pairs() {
				parts.add(key)
			}
		}
	case s.Is("", "Service") && !s.Root.Get("spec", "type").Is("ExternalName"):
		for port := range s.Root.Get("spec", "ports").Items() {
			parts.add(port.Get("name"))
			parts.add(port.Get("port"))
		}
	}
	return parts
}

func (r *references) finish() (findings []*problem.Problem) {
	for _, use := range r.uses {
		o := r.targets[use.target]
		if o == nil || o.has(use.part) {
			continue
		}
		noun, hint := "key", `add the key, or set "optional: true"`
		if use.kind == "Service" {
			noun, hint = "port", `name one of the Service's "ports"`
		}
		isNumber := use.kind == "Service" && use.part[0] <= '9' // one is no misspelling of another
		if !isNumber && len(findings) < mostKeySuggestions {
			hint = schema.SuggestFrom(use.part, o.parts, hint)
		}
		message := fmt.Sprintf("the %s %s has no %s %s",
			use.kind, problem.Quote(use.name), noun, problem.Quote(use.part))
		findings = append(findings, warningAt(use.at, use.from.key, message, hint))
	}
	return slices.Concat(findings, r.pods.finish())
}

func warningAt(p *problem.Problem, key, message, hint string) *problem.Problem {
	p.Severity, p.Key, p.Message, p.Hint = problem.Warning, key, message, hint
	return p
}
