package check

import (
	"fmt"
	"slices"

	"yamlsplit/internal/document"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/repo"
	"yamlsplit/internal/schema"
)

const brokenReference = "broken-reference"

// mostKeySuggestions bounds the time spent on guessing which key was meant.
const mostKeySuggestions = 200

// target is an object that another can refer to.
type target struct{ kind, namespace, name string }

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
	// at is the finding that it may become, still without words. A spot would keep the document in memory.
	at   *problem.Problem
	from *entry
}

// owner is the keys or ports under one name, and the objects that have them. Any one of those objects will do.
type owner struct {
	parts    names
	isSorted bool
	objects  []entry // only those in files
	isOpen   bool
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

func (o *owner) add(r *run, parts names, e entry) {
	o.parts = append(o.parts, parts...)
	if r.isFile(e.place.File) {
		o.objects = append(o.objects, e)
	}
}

// mayChange reports whether a build could change any of some top-level fields before the objects are applied.
func (o *owner) mayChange(r *run, fields ...string) bool {
	for _, e := range o.objects {
		o.isOpen = o.isOpen || r.mayChange(e, fields...)
	}
	o.objects = nil // so that each is asked about once
	return o.isOpen
}

func (r *run) mayChange(e entry, fields ...string) bool {
	file := e.place.File
	if !r.isFile(file) {
		return false
	}
	touches := func(field string) bool { return r.Tree.Touches(file, e.ID, repo.Field{field}) }
	switch r.Tree.Role(file) {
	case repo.Fragment, repo.Pattern, repo.OpenBase:
		return true
	case repo.Base: // an overlay's generator may merge keys into it
		return e.Kind == "Secret" || e.Kind == "ConfigMap" || slices.ContainsFunc(fields, touches)
	default:
		return slices.ContainsFunc(fields, touches)
	}
}

// references finds the keys and ports that their objects lack. An object that
// is not in the input may be in the cluster, so nothing is said of it.
type references struct {
	run     *run
	targets map[target]*owner
	uses    []reference
	pods    podPorts
}

func newReferences(r *run) gatherer {
	return &references{run: r, targets: map[target]*owner{}, pods: podPorts{run: r}}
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
			r.targets[self].add(r.run, parts, e)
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

func (r *references) judge() (findings []*problem.Problem) {
	for _, use := range r.uses {
		o := r.targets[use.target]
		if o == nil || o.has(use.part) {
			continue
		}
		if o.mayChange(r.run, "data", "stringData", "binaryData", "spec") || r.run.mayChange(*use.from, "spec") {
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
	return slices.Concat(findings, r.pods.judge())
}

func warningAt(p *problem.Problem, key, message, hint string) *problem.Problem {
	p.Severity, p.Key, p.Message, p.Hint = problem.Warning, key, message, hint
	return p
}
