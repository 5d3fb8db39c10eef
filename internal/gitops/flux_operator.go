package gitops

import (
	"bytes"
	"cmp"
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
	s := Source{
		Name:  sync.Get("kind").Text() + "/" + cmp.Or(sync.Get("name").Text(), o.Namespace, "flux-system"),
		isGit: sync.Get("kind").Is("GitRepository"), isMain: true,
	}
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
	return []*Deployment{d}
}

func readResourceSet(o *Object) []*Deployment {
	d := newDeployment(o, kube.Flux)
	d.skip(unchecked.ResourceSet, "")
	return []*Deployment{d}
}
