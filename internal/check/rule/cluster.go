package rule

import (
	"errors"
	"slices"

	"yamlsplit/internal/kube"
	"yamlsplit/internal/pipeline"
	"yamlsplit/internal/schema"
	"yamlsplit/internal/schema/crd"
	"yamlsplit/internal/schema/lifecycle"
)

// Cluster is what check assumes of the cluster that the objects are for.
type Cluster struct {
	// Catalog has the cluster's release, and gains each CRD of the input.
	crd.Catalog
	// RequireSchemas makes an object whose fields cannot be checked an error.
	RequireSchemas bool
}

// NewCluster returns a cluster of a release, with no CRDs.
func NewCluster(release lifecycle.Release) *Cluster {
	return &Cluster{Catalog: crd.Catalog{Release: release}}
}

// ReadCRDs takes in the CRDs of some inputs, and passes over their other objects.
func (c *Cluster) ReadCRDs(in *pipeline.Options) error {
	skip := func(dst []byte, _ *kube.Object) ([]byte, struct{}, error) { return dst, struct{}{}, pipeline.ErrSkip }
	if err := pipeline.Run(in, &pipeline.Stage[struct{}]{Define: c.Define, Work: skip}); err != nil {
		return err
	}
	if c.IsEmpty() {
		return errors.New("--crds: found no CustomResourceDefinition of apiextensions.k8s.io/v1; " +
			"check the path, or the command that wrote the file")
	}
	return nil
}

// Define takes in a CRD. It may be called on any goroutine.
func (c *Cluster) Define(o *kube.Object) { c.Add(o.Root) }

// examination is what came of holding an object to its schema.
type examination struct {
	faults    []schema.Fault
	version   *crd.Version // the one that a custom resource was held to
	hasSchema bool
}

// examine holds an object to its schema.
func (c *Cluster) examine(w *schema.Walker, o *kube.Object) examination {
	w.Release = int(c.Release)
	api, builtIn := lifecycle.Find(o.APIVersion, o.Kind)
	if api.IsRemovedIn(c.Release) { // its fields will change with its version
		return examination{faults: w.Walk(o.Root, kube.ID{}.Type())}
	}
	if builtIn || o.IsList() {
		t := o.Type()
		e := examination{faults: w.Walk(o.Root, t), hasSchema: !t.Open || o.IsList()}
		if o.IsCRD() && o.APIVersion == crd.APIVersion && !slices.ContainsFunc(e.faults, cannotBeDecoded) {
			e.faults = append(e.faults, crd.Vet(o.Root, c.Release)...)
		}
		return e
	}
	best := c.examineCustom(w, o)
	if !best.hasSchema {
		best.faults = w.Walk(o.Root, o.Type())
		return best
	}
	o.Definition = &kube.Definition{GroupKind: o.GroupKind(), ClusterScoped: best.version.ClusterScoped}
	return best
}

func cannotBeDecoded(f schema.Fault) bool {
	return f.Class == schema.WrongType || f.Class == schema.UnknownField
}

// examineCustom goes by the CRD that suits the object best. A source tree may hold
// several for one kind, and there is no telling which of them a cluster has.
func (c *Cluster) examineCustom(w *schema.Walker, o *kube.Object) (best examination) {
	var last *crd.Version
	var least int
	for _, v := range c.Versions(crd.Name{Group: o.Group, Kind: o.Kind}) {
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
	if best.version != last { // the walker holds only its latest walk
		best.faults = best.version.Check(w, o.Root)
	}
	return best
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
