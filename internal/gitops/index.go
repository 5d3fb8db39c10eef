package gitops

import (
	"cmp"
	"os"
	"slices"

	"yamlsplit/internal/document"
	"yamlsplit/internal/placeholder"
	"yamlsplit/internal/render"
)

// This file finds the objects that a deployer refers to, among those that deployments have made so far.

type madeOutput struct {
	*render.Output
	by *Deployment
}

// kindIndex has the objects of one kind. It is filled only when it is asked.
type kindIndex struct {
	all    []*Object
	byName map[string][]*Object
	read   int // of the outputs
}

// Add takes the output of a deployment, and returns the deployers in it.
func (r *Reader) Add(d *Deployment, output *render.Output) (deployers []*Object) {
	r.made = append(r.made, madeOutput{output, d})
	return DeployersIn(d, output)
}

// DeployersIn returns the deployers in the output of a deployment.
func DeployersIn(d *Deployment, output *render.Output) []*Object {
	all := madeOutput{output, d}.objects("Kustomization", "HelmRelease", "Application", "ApplicationSet",
		"FluxInstance", "ResourceSet")
	return slices.DeleteFunc(all, func(o *Object) bool { return !o.IsDeployer() })
}

func (m madeOutput) objects(kinds ...string) (objects []*Object) {
	for _, o := range m.Objects(kinds...) {
		placed := *o
		placed.Namespace = cmp.Or(o.Namespace, m.by.Namespace)
		objects = append(objects, &Object{Object: &placed, By: m.by, IsAssumed: m.by.Set != nil && m.by.Set.isAssumed})
	}
	return objects
}

func (r *Reader) ofKind(kind string) *kindIndex {
	if r.kinds[kind] == nil {
		r.kinds[kind] = &kindIndex{byName: map[string][]*Object{}}
	}
	index := r.kinds[kind]
	for ; index.read < len(r.made); index.read++ {
		for _, o := range r.made[index.read].objects(kind) {
			index.all = append(index.all, o)
			index.byName[o.Name] = append(index.byName[o.Name], o)
		}
	}
	return index
}

func isUnknown(text string) bool { return text == "" || placeholder.HasVariable([]byte(text)) }

// mayBeOne reports whether two namespaces may be the same, once both are known.
func mayBeOne(a, b string) bool { return a == b || isUnknown(a) || isUnknown(b) }

// find returns the object that a deployer means, or nil if its cluster has none, or several that differ.
func (r *Reader) find(from *Object, kind, namespace, name string) *Object {
	var found []*Object
	for _, o := range r.ofKind(kind).byName[name] {
		if o.Cluster() == from.Cluster() && mayBeOne(o.Namespace, namespace) &&
			(o.Group == "" || o.Group == sourceGroup) {
			found = append(found, o)
		}
	}
	for above := from.By; above != nil; above = above.Parent() {
		near := slices.DeleteFunc(slices.Clone(found), func(o *Object) bool { return o.By != above })
		if len(near) > 0 {
			found = near
			break
		}
	}
	differs := func(o *Object) bool { return o.Root.Digest() != found[0].Root.Digest() }
	if len(found) == 0 || len(found) > 1 && slices.ContainsFunc(found, differs) {
		return nil
	}
	return found[0]
}

// referent follows a reference with a kind and a name, which looks in the deployer's own namespace by default.
func (r *Reader) referent(from *Object, reference document.Node) *Object {
	namespace := cmp.Or(reference.Get("namespace").Text(), from.Namespace)
	return r.find(from, reference.Get("kind").Text(), namespace, reference.Get("name").Text())
}

// sourceObject is like referent, for a source of Flux's. That is often applied by hand, so it may be only in a file.
// Each cluster may have its own, so the file that lies nearest counts. If several do and they differ, none does.
func (r *Reader) sourceObject(from *Object, reference document.Node) *Object {
	if o := r.referent(from, reference); o != nil {
		return o
	}
	namespace := cmp.Or(reference.Get("namespace").Text(), from.Namespace)
	var nearest []*Object
	most := 0
	for _, o := range r.sources[reference.Get("kind").Text()+"/"+reference.Get("name").Text()] {
		isWhole := !o.spec().Get("url").IsNull() || o.Kind != "GitRepository" // or else it is a patch
		switch shared := sharedParts(o.File(), from.anchor()); {
		case !isWhole || !mayBeOne(o.Namespace, namespace):
		case shared > most:
			nearest = []*Object{o}
			most = shared
		case shared == most:
			nearest = append(nearest, o)
		}
	}
	address := func(o *Object) string { return addressOf(o.spec().Get("url").Text()) }
	differs := func(o *Object) bool { return address(o) != address(nearest[0]) }
	if len(nearest) == 0 || slices.ContainsFunc(nearest, differs) {
		return nil
	}
	return nearest[0]
}

// sharedParts counts the folders with which two paths both begin.
func sharedParts(a, b string) (count int) {
	for i := 0; i < min(len(a), len(b)) && a[i] == b[i]; i++ {
		if os.IsPathSeparator(a[i]) {
			count++
		}
	}
	return count
}
