package rule

import (
	"slices"

	"yamlsplit/internal/kube"
	"yamlsplit/internal/schema"
	"yamlsplit/internal/schema/crd"
	"yamlsplit/internal/schema/lifecycle"
	"yamlsplit/internal/schema/location"
)

// A source has the schemas of some kinds.
type source interface {
	// examine checks an object against its schema, if the source knows its kind. It may be called on any goroutine.
	examine(*schema.Walker, *kube.Object) (e examination, knowsKind bool, err error)
}

// examination is what came of checking an object against its schema.
type examination struct {
	faults    []schema.Fault
	version   *crd.Version // the one that a custom resource was checked against
	hasSchema bool
}

// builtInSource has the kinds of Kubernetes itself.
type builtInSource struct{ release lifecycle.Release }

func (b builtInSource) examine(w *schema.Walker, o *kube.Object) (examination, bool, error) {
	api, builtIn := lifecycle.Find(o.APIVersion, o.Kind)
	if api.IsRemovedIn(b.release) { // its fields will change with its version
		return examination{faults: w.Walk(o.Root, kube.ID{}.Type())}, true, nil
	}
	if !builtIn && !o.IsList() {
		return examination{}, false, nil
	}
	t := o.Type()
	e := examination{faults: w.Walk(o.Root, t), hasSchema: !t.Open || o.IsList()}
	if o.IsCRD() && o.APIVersion == crd.APIVersion && !slices.ContainsFunc(e.faults, cannotBeDecoded) {
		e.faults = append(e.faults, crd.Vet(o.Root, b.release)...)
	}
	return e, true, nil
}

func cannotBeDecoded(f schema.Fault) bool {
	return f.Class == schema.WrongType || f.Class == schema.UnknownField
}

// crdSource has the kinds that the CRDs define.
type crdSource struct{ *crd.Catalog }

// examine goes by the CRD that suits the object best. A source tree may hold
// several for one kind, and there is no telling which of them a cluster has.
func (c crdSource) examine(w *schema.Walker, o *kube.Object) (best examination, knowsKind bool, err error) {
	var last *crd.Version
	var least int
	versions := c.Versions(crd.Name{Group: o.Group, Kind: o.Kind})
	for _, v := range versions {
		if !v.Served || o.APIVersion != o.Group+"/"+v.Name || !v.HasSchema() {
			continue
		}
		last = v
		e := examination{faults: v.Check(w, o.Root), version: v, hasSchema: true}
		if !best.hasSchema || e.demerits() < least {
			best = e
			least = e.demerits()
		}
		if least == 0 {
			break
		}
	}
	if !best.hasSchema { // the version is not served, or the CRD is a fragment
		knowsKind = slices.ContainsFunc(versions, (*crd.Version).HasSchema)
		if knowsKind {
			best.faults = w.Walk(o.Root, o.Type())
		}
		return best, knowsKind, nil
	}
	if best.version != last { // the walker holds only its latest walk
		best.faults = best.version.Check(w, o.Root)
	}
	o.Definition = &kube.Definition{GroupKind: o.GroupKind(), ClusterScoped: best.version.ClusterScoped}
	return best, true, nil
}

// demerits is 0 if there is nothing to report. One error outweighs any warnings that are likely.
func (e examination) demerits() (sum int) {
	const perError = 1000
	if e.version.Deprecated {
		sum++
	}
	for _, f := range e.faults {
		if f.Class.IsWarning() {
			sum++
		} else {
			sum += perError
		}
	}
	return sum
}

// locationSource has the JSON Schemas of one --schema-location.
type locationSource struct{ *location.Location }

func (l locationSource) examine(w *schema.Walker, o *kube.Object) (examination, bool, error) {
	v, err := l.Find(locationKind(o.ID))
	if v == nil {
		return examination{}, false, err
	}
	e := examination{faults: v.Check(w, o.Root), version: v, hasSchema: true}
	for i, f := range e.faults {
		// A catalogue may be older than the cluster's CRD.
		if f.Class == schema.UnknownField && f.Suggestion == "" {
			e.faults[i].Hint += "; if the field is new, update " + v.Location
		}
	}
	return e, true, nil
}

func locationKind(id kube.ID) location.Kind {
	return location.Kind{Group: id.Group, Version: id.Version(), Name: id.Kind}
}
