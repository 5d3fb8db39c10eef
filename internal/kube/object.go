// Package kube owns what yamlsplit knows about Kubernetes objects: identity, Lists,
// selection, install order, and what a cluster writes into them.
package kube

import (
	"sort"
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/problem"
)

// ID is what identifies an object. A part that the document lacks is empty.
type ID struct {
	APIVersion, Group, Kind, Namespace, Name string
	// Generated is set if Name is the object's generateName.
	Generated bool
}

// IsKubernetes reports whether there is an API version and a kind.
func (id ID) IsKubernetes() bool { return id.APIVersion != "" && id.Kind != "" }

// IsNamed reports whether there is a kind and a name, of which a key can be made.
func (id ID) IsNamed() bool { return id.Kind != "" && id.Name != "" }

// Is reports whether the object is of this kind in this API group.
func (id ID) Is(group, kind string) bool { return id.Kind == kind && id.Group == group }

// IsCRD reports whether the object is a CustomResourceDefinition.
func (id ID) IsCRD() bool { return id.Is("apiextensions.k8s.io", "CustomResourceDefinition") }

// HoldsData reports whether stored data goes with the object when it is deleted.
func (o *Object) HoldsData() bool {
	deletesClaims := o.Is("apps", "StatefulSet") && o.Root.Get("spec", "volumeClaimTemplates").Len() > 0 &&
		o.Root.Get("spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted").Is("Delete")
	return o.Is("", "PersistentVolumeClaim") || o.Is("", "PersistentVolume") || o.Is("", "Namespace") || o.IsCRD() ||
		deletesClaims
}

// Version returns the API version without its group.
func (id ID) Version() string { return strings.TrimPrefix(id.APIVersion, id.Group+"/") }

// WithoutHash takes off a name the suffix that kustomize gives a generated object.
func WithoutHash(name string) string {
	const digits, length = "2456789bcdfghkmt", 10
	if dash := len(name) - length - 1; dash > 0 && name[dash] == '-' && strings.Trim(name[dash+1:], digits) == "" {
		return name[:dash]
	}
	return name
}

// GroupKind returns "Kind.group", or "Kind" in the core group.
func (id ID) GroupKind() string {
	if id.Group == "" {
		return id.Kind
	}
	return id.Kind + "." + id.Group
}

// Key returns "Kind.group/namespace/name", or "" if the object is not named.
// Keys are Terraform state addresses, so this format must never change.
func (id ID) Key() string {
	switch {
	case !id.IsNamed():
		return ""
	case id.Namespace == "":
		return id.GroupKind() + "/" + id.Name
	}
	return id.GroupKind() + "/" + id.Namespace + "/" + id.Name
}

// Object is one unit of output: a document, or an item of a List. It need not
// be a Kubernetes object.
type Object struct {
	ID
	Root document.Node
	// From and To are the object's share of its document's text. The shares of
	// a List's items cover the whole of it.
	From, To int
	// InList is set for an item of a List, or of an array that was expanded.
	InList bool
	// Number is its place among the run's documents, from 1. It is set only if a template asks for it.
	Number int
	// Edited is set once Root differs from what the text says.
	Edited bool
	// Definition is the CRD of a custom resource, if it was looked for and found.
	Definition *Definition
	// Warnings say what was done to the object.
	Warnings []*problem.Problem

	kept keptText
}

// Identify reads the identity of a document or a List's item.
func Identify(root document.Node) ID {
	var id ID
	if root.Kind() != document.Mapping {
		return id
	}
	metadata := root.Get("metadata")
	version, kind := root.Get("apiVersion").Bytes(), root.Get("kind").Bytes()
	namespace, name := metadata.Get("namespace").Bytes(), metadata.Get("name").Bytes()
	if len(name) == 0 {
		name = metadata.Get("generateName").Bytes()
		id.Generated = len(name) > 0
	}
	rest := string(version) + string(kind) + string(namespace) + string(name) // one allocation for all four
	id.APIVersion, rest = rest[:len(version)], rest[len(version):]
	id.Kind, rest = rest[:len(kind)], rest[len(kind):]
	id.Namespace, id.Name = rest[:len(namespace)], rest[len(namespace):]
	if id.mayBeDamagedSecret() && root.MayBeSecret() {
		id.hideFoldedLines(root)
	}
	if group, _, ok := strings.Cut(id.APIVersion, "/"); ok {
		id.Group = group
	}
	return id
}

// Document returns the document that the object is, or is part of.
func (o *Object) Document() *document.Document { return o.Root.Document() }

// Edit replaces the object's content.
func (o *Object) Edit(root document.Node) { o.Root, o.Edited = root, true }

// Warn records a warning about the object.
func (o *Object) Warn(p *problem.Problem) {
	p.Severity, p.Excerpt = problem.Warning, problem.Excerpt{}
	o.Warnings = append(o.Warnings, p)
}

// Deferred returns the document's deferred problems that fall in the object's share of it.
func (o *Object) Deferred() []document.DeferredProblem {
	all := o.Document().Deferred
	index := func(offset int) int {
		return sort.Search(len(all), func(i int) bool { return all[i].Offset >= offset })
	}
	return all[index(o.From):index(o.To)]
}
