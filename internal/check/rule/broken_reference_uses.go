package rule

import (
	"yamlsplit/internal/document"
	"yamlsplit/internal/schema"
)

// referenceFinder collects the references in one object.
type referenceFinder struct {
	namespace string
	found     []reference
}

func referencesIn(s *subject) []reference {
	f := referenceFinder{namespace: s.Namespace}
	if s.Kind == "Ingress" {
		f.ingress(s.Root.Get("spec"))
	}
	for source := range s.podSources() {
		f.keys(source.target(s), source.Node)
	}
	return f.found
}

// keys takes a source that has one "key", or "items" with a key each.
func (f *referenceFinder) keys(to target, source document.Node) {
	if source.Get("optional").Is("true") {
		return
	}
	f.add(to, source.Get("key"))
	for item := range source.Get("items").Items() {
		f.add(to, item.Get("key"))
	}
}

func (f *referenceFinder) ingress(spec document.Node) {
	f.backend(spec.Get("defaultBackend", "service"))
	for rule := range spec.Get("rules").Items() {
		for path := range rule.Get("http", "paths").Items() {
			f.backend(path.Get("backend", "service"))
		}
	}
}

func (f *referenceFinder) backend(service document.Node) {
	to := target{"Service", f.namespace, service.Get("name").Text()}
	if number := service.Get("port", "number"); number.Kind() == document.Number && !number.Is("0") {
		f.add(to, number)
	} else if name := service.Get("port", "name"); !name.Is("use-annotation") { // AWS's controller has this one
		f.add(to, name)
	}
}

// add leaves out what can be no key or port, which another rule reports.
func (f *referenceFinder) add(to target, part document.Node) {
	if text := part.Text(); schema.IsDataKey(text) && schema.IsSubdomain(to.name) {
		f.found = append(f.found, reference{target: to, part: text, at: part.PublicProblem("", "")})
	}
}
