package gitops

import (
	"bytes"
	"cmp"
	"path/filepath"
	"slices"

	"yamlsplit/internal/document"
	"yamlsplit/internal/emit"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/unchecked"
)

// This file reads the objects of the Flux Operator, which installs Flux without "flux bootstrap".

const operatorGroup = "fluxcd.controlplane.io"

func (o *Object) isInstance() bool {
	return o.Is(operatorGroup, "FluxInstance") && !o.spec().Get("sync", "path").IsNull()
}

func (o *Object) isResourceSet() bool { return o.Is(operatorGroup, "ResourceSet") }

// instanceSource returns the source that the operator makes of a FluxInstance's "sync".
func instanceSource(o *Object) Source {
	sync := o.spec().Get("sync")
	kind, name := cmp.Or(sync.Get("kind").Text(), "GitRepository"),
		cmp.Or(sync.Get("name").Text(), o.Namespace, "flux-system")
	s := Source{Name: kind + "/" + name, isGit: kind == "GitRepository", isMain: true}
	if s.isGit {
		s.address = addressOf(sync.Get("url").Text())
		s.isMain = slices.Contains(mainRevisions, sync.Get("ref").Text())
	}
	return s
}

// readInstance returns the Kustomization that the operator makes of "sync". A FluxInstance may patch that.
func (r *Reader) readInstance(o *Object) []*Deployment {
	d := newDeployment(o, kube.Flux)
	d.Method = kube.ServerSide
	d.Prunes = true
	if patches := o.spec().Get("kustomize", "patches"); !patches.IsNull() {
		d.Decrypts = bytes.Contains(emit.JSON(nil, patches), []byte("decryption"))
	}
	d.Source = instanceSource(o)
	path := o.spec().Get("sync", "path")
	r.buildAsFlux(d, document.Node{}, path.Text(), path)
	if o.IsImplied() { // the values of several clusters may lie side by side
		d.Cluster = cmp.Or(d.Folder, d.Cluster)
	}
	return []*Deployment{d}
}

func readResourceSet(o *Object) []*Deployment {
	d := newDeployment(o, kube.Flux)
	d.skip(unchecked.ResourceSet, "")
	return []*Deployment{d}
}

// instancesInValues reads the values of the operator's chart for a FluxInstance, in a HelmRelease or in a file.
func (r *Reader) instancesInValues() (instances []*Object) {
	isTaken := map[string]bool{}
	for _, holder := range r.parseFilesWith("  sync:") {
		values := cmp.Or(holder.spec().Get("values"), holder.Root).Get("instance")
		path := filepath.Join("/", values.Get("sync", "path").Text())
		if values.Get("sync", "path").Text() != "" && !isTaken[path] && !r.tree.IsPrivate(holder.File()) {
			isTaken[path] = true
			o := *holder.Object
			o.ID = kube.ID{Group: operatorGroup, Kind: "FluxInstance", Namespace: "flux-system", Name: "flux"}
			instances = append(instances, &Object{Object: &o, values: values})
		}
	}
	return instances
}

// IsImplied reports whether no build here makes the object, but a remote chart with values from the repository.
func (o *Object) IsImplied() bool { return !o.values.IsNull() }
