package rule

import (
	"slices"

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
	pod := podOf(s).Get("spec")
	for _, container := range containersOf(pod) {
		for variable := range container.Get("env").Items() {
			source := variable.Get("valueFrom")
			f.keys("Secret", source.Get("secretKeyRef"), "name")
			f.keys("ConfigMap", source.Get("configMapKeyRef"), "name")
		}
	}
	for volume := range pod.Get("volumes").Items() {
		f.keys("Secret", volume.Get("secret"), "secretName")
		f.keys("ConfigMap", volume.Get("configMap"), "name")
		for source := range volume.Get("projected", "sources").Items() {
			f.keys("Secret", source.Get("secret"), "name")
			f.keys("ConfigMap", source.Get("configMap"), "name")
		}
	}
	return f.found
}

// keys takes a source that has one "key", or "items" with a key each.
func (f *referenceFinder) keys(kind string, source document.Node, nameField string) {
	if source.IsNull() || source.Get("optional").Is("true") {
		return
	}
	to := target{kind, f.namespace, source.Get(nameField).Text()}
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

// podOf returns the pod that an object is, or its template for pods.
func podOf(s *subject) document.Node {
	switch s.Kind {
	case "Pod":
		return s.Root
	case "PodTemplate":
		return s.Root.Get("template")
	case "CronJob":
		return s.Root.Get("spec", "jobTemplate", "spec", "template")
	case "Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "ReplicationController", "Job":
		return s.Root.Get("spec", "template")
	}
	return document.Node{}
}

func containersOf(pod document.Node) []document.Node {
	return slices.AppendSeq(slices.Collect(pod.Get("initContainers").Items()), pod.Get("containers").Items())
}
