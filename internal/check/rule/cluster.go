package rule

import (
	"errors"

	"yamlsplit/internal/check/reference"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/pipeline"
	"yamlsplit/internal/schema"
	"yamlsplit/internal/schema/crd"
	"yamlsplit/internal/schema/lifecycle"
	"yamlsplit/internal/schema/location"
)

// Cluster is what check assumes of the cluster that the objects are for.
type Cluster struct {
	Release lifecycle.Release
	// RequireSchemas makes an object whose fields cannot be checked an error.
	RequireSchemas bool
	// Gaps are the deployments that give it objects which are not in the input.
	Gaps []reference.Gap

	// pods and services are those of every deployment, by their labels. Only facts write them.
	pods, services podIndex

	crds      *crd.Catalog // it gains each CRD of the input
	locations []*location.Location
	sources   []source // the first that knows a kind decides
}

// NewCluster returns a cluster of a release, with no CRDs. The locations are asked about the kinds that have none.
func NewCluster(release lifecycle.Release, locations ...*location.Location) *Cluster {
	return newCluster(&crd.Catalog{Release: release}, locations)
}

// Clone returns a cluster of a release with the CRDs so far, for other input.
func (c *Cluster) Clone(release lifecycle.Release) *Cluster {
	crds := c.crds.Clone()
	crds.Release = release
	clone := newCluster(crds, c.locations)
	clone.RequireSchemas = c.RequireSchemas
	return clone
}

func newCluster(crds *crd.Catalog, locations []*location.Location) *Cluster {
	c := &Cluster{Release: crds.Release, crds: crds, locations: locations}
	c.sources = []source{builtInSource{c.Release}, crdSource{c.crds}}
	for _, l := range locations {
		c.sources = append(c.sources, locationSource{l})
	}
	return c
}

// ReadCRDs takes in the CRDs of some inputs, and passes over their other objects.
func (c *Cluster) ReadCRDs(in *pipeline.Options) error {
	skip := func(dst []byte, _ *kube.Object) ([]byte, struct{}, error) { return dst, struct{}{}, pipeline.ErrSkip }
	if err := pipeline.Run(in, &pipeline.Stage[struct{}]{Define: c.Define, Work: skip}); err != nil {
		return err
	}
	if c.crds.IsEmpty() {
		return errors.New("--crds: found no CustomResourceDefinition of apiextensions.k8s.io/v1; " +
			"check the path, or the command that wrote the file")
	}
	return nil
}

// Define takes in a CRD. It may be called on any goroutine.
func (c *Cluster) Define(o *kube.Object) { c.crds.Add(o.Root) }

// examine checks an object against its schema or, if it has none, against what every object must be.
// A kind that is secret must not become part of a URL.
func (c *Cluster) examine(w *schema.Walker, o *kube.Object, isSecret bool) (examination, error) {
	w.Release = int(c.Release)
	if o.IsCustom() {
		if err := c.crds.CheckLimits(crd.Name{Group: o.Group, Kind: o.Kind}); err != nil {
			return examination{}, err
		}
	}
	for _, each := range c.sources {
		if l, isLocation := each.(locationSource); isLocation && isSecret && l.IsOnServer() {
			continue
		}
		if e, knowsKind, err := each.examine(w, o); knowsKind || err != nil {
			return e, err
		}
	}
	return examination{faults: w.Walk(o.Root, o.Type())}, nil
}
