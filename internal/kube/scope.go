package kube

import (
	"slices"
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/schema"
)

// BuiltInScope reports whether the kind is built in and, if so, whether it is cluster-scoped.
func (id ID) BuiltInScope() (clusterScoped, builtIn bool) {
	if clusterScoped, ok := schema.Scope(id.Group, id.Kind); ok {
		return clusterScoped, true
	}
	// The table lacks these, because they have been removed from Kubernetes or have no client.
	unlisted := id.Is("policy", "PodSecurityPolicy") || id.Is("extensions", "PodSecurityPolicy") ||
		id.Is("imagepolicy.k8s.io", "ImageReview")
	return unlisted, unlisted
}

// Type returns the object's type. For a kind that is not built in, only the metadata is known.
func (id ID) Type() *schema.Type { return schema.Of(id.APIVersion, id.Kind) }

// IsCustom reports whether the object is a Kubernetes object of a kind that is not built in.
func (id ID) IsCustom() bool {
	_, builtIn := id.BuiltInScope()
	return id.IsKubernetes() && !builtIn
}

// Definition is what a CustomResourceDefinition says about its kind.
type Definition struct {
	GroupKind     string
	ClusterScoped bool
}

// DefinedKind returns the "Kind.group" that a CRD defines.
func (o *Object) DefinedKind() string {
	spec := o.Root.Get("spec")
	return ID{Kind: spec.Get("names", "kind").Text(), Group: spec.Get("group").Text()}.GroupKind()
}

// Define reads a CRD.
func Define(crd *Object) *Definition {
	return &Definition{GroupKind: crd.DefinedKind(), ClusterScoped: crd.Root.Get("spec", "scope").Is("Cluster")}
}

// IsClusterScoped goes by the built-in table, then the object's CRD, then the
// user's list of "Kind" or "Kind.group". Any other kind is namespaced.
func (o *Object) IsClusterScoped(declared []string) bool {
	if clusterScoped, builtIn := o.BuiltInScope(); builtIn {
		return clusterScoped
	}
	if o.Definition != nil {
		return o.Definition.ClusterScoped
	}
	return slices.ContainsFunc(declared, func(kind string) bool {
		return strings.EqualFold(kind, o.Kind) || strings.EqualFold(kind, o.GroupKind())
	})
}

// namespacedGroups are well-known API groups whose kinds have a namespace, but for those named as a cluster's or a
// class.
var namespacedGroups = strings.Fields(
	`gateway.networking.k8s.io gateway.envoyproxy.io cert-manager.io external-secrets.io
	monitoring.coreos.com traefik.io networking.istio.io security.istio.io route.openshift.io volsync.backube keda.sh
	bitnami.com postgresql.cnpg.io grafana.integreatly.org onepassword.com autoscaling.k8s.io externaldns.k8s.io`)

// IsSurelyNamespaced reports whether the kind is known to have a namespace, with no CRD to say so.
func (id ID) IsSurelyNamespaced() bool {
	if clusterScoped, builtIn := id.BuiltInScope(); builtIn {
		return !clusterScoped
	}
	isShared := strings.HasPrefix(id.Kind, "Cluster") && id.Kind != "Cluster" || strings.HasSuffix(id.Kind, "Class") ||
		strings.HasSuffix(id.Kind, "Mesh")
	return strings.HasSuffix(id.Group, ".toolkit.fluxcd.io") || id.Is("cilium.io", "CiliumNetworkPolicy") ||
		!isShared && slices.Contains(namespacedGroups, id.Group)
}

// SetNamespace writes a namespace into the object's metadata, unless that is no mapping.
func (o *Object) SetNamespace(namespace string) {
	metadata := o.Root.Get("metadata")
	if (metadata.IsNull() || metadata.Kind() == document.Mapping) && metadata.Get("namespace").Len() == 0 {
		o.Edit(o.Root.With(namespace, "metadata", "namespace"))
		o.Namespace = namespace
	}
}
