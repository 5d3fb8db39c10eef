package kustomize

import (
	"fmt"
	"maps"
	"slices"

	"yamlsplit/internal/kube"
	"yamlsplit/internal/placeholder"
	"yamlsplit/internal/problem"
)

func (b *builder) writtenObjects() (objects []*kube.Object) {
	for _, file := range slices.Sorted(maps.Keys(b.written)) {
		objects = append(objects, b.written[file]...)
	}
	return objects
}

// unbuiltObjects returns the written objects whose files no build has read.
func (b *builder) unbuiltObjects() []*kube.Object {
	return slices.DeleteFunc(b.writtenObjects(), func(o *kube.Object) bool { return b.wasBuilt[o.Document().File] })
}

// reportMissingDependencies warns of each dependsOn of Flux's that names no object in the repository.
func (b *builder) reportMissingDependencies() {
	objects := slices.Clone(b.built)
	for _, o := range b.unbuiltObjects() {
		unbuilt := *o
		unbuilt.Namespace = "" // a build that did not run may give it another
		objects = append(objects, &unbuilt)
	}
	namespaces := map[string]map[string][]string{} // by kind and name
	for _, o := range objects {
		if namespaces[o.Kind] == nil {
			namespaces[o.Kind] = map[string][]string{}
		}
		namespaces[o.Kind][o.Name] = append(namespaces[o.Kind][o.Name], o.Namespace)
	}
	for _, o := range objects {
		for dependency := range o.Root.Get("spec", "dependsOn").Items() {
			name, namespace := dependency.Get("name"), dependency.Get("namespace").Text()
			if namespace == "" {
				namespace = o.Namespace
			}
			isUnknown := func(text string) bool { return text == "" || placeholder.HasVariable([]byte(text)) }
			mayBeMeant := func(other string) bool {
				return other == namespace || isUnknown(other) || isUnknown(namespace)
			}
			found := namespaces[o.Kind][name.Text()]
			if isUnknown(name.Text()) || slices.ContainsFunc(found, mayBeMeant) {
				continue
			}
			message := fmt.Sprintf("this repository has no %s %s", o.Kind, problem.Quote(name.Text()))
			hint := "Flux would wait for it for ever; correct the name, or delete the entry"
			if len(found) > 0 {
				message += " in the namespace " + problem.Quote(namespace)
				hint = "there is one in " + problem.Quote(found[0])
			}
			b.warnInInput(b.fault(name, MissingDependency, message, hint))
		}
	}
}
