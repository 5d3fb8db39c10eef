package kube

import (
	"slices"
	"strings"

	"yamlsplit/internal/document"
)

// This file says which whole objects a cluster makes, so that another would make its own.

// madeKinds report on a running cluster. Nobody writes manifests for them.
var madeKinds = []string{
	"ComponentStatus", "Event", "Event.events.k8s.io", "Node",
	"NodeMetrics.metrics.k8s.io", "PodMetrics.metrics.k8s.io", "IPAddress.networking.k8s.io",
	"CSINode.storage.k8s.io", "CSIStorageCapacity.storage.k8s.io", "VolumeAttachment.storage.k8s.io",
	"CertificateSigningRequest.certificates.k8s.io", "PodCertificateRequest.certificates.k8s.io",
	"ResourceSlice.resource.k8s.io", "StorageVersion.internal.apiserver.k8s.io",
}

// madeKeys are in every cluster, or in every one that kubeadm sets up.
var madeKeys = []string{
	"Service/default/kubernetes", "Endpoints/default/kubernetes", "EndpointSlice.discovery.k8s.io/default/kubernetes",
	"ServiceCIDR.networking.k8s.io/kubernetes",
	"PriorityClass.scheduling.k8s.io/system-cluster-critical", "PriorityClass.scheduling.k8s.io/system-node-critical",
	"ConfigMap/kube-system/extension-apiserver-authentication",
	"ConfigMap/kube-system/kube-apiserver-legacy-service-account-token-tracking",
	"ConfigMap/kube-public/cluster-info", "ConfigMap/kube-system/kubeadm-config",
	"ConfigMap/kube-system/kubelet-config", "ConfigMap/kube-system/kube-proxy",
}

// IsMadeByCluster reports whether a controller owns the object, or the cluster makes it for itself.
func (o *Object) IsMadeByCluster() bool {
	if !o.IsKubernetes() {
		return false
	}
	for owner := range o.Root.Get("metadata", "ownerReferences").Items() {
		if owner.Get("controller").Is("true") {
			return true
		}
	}
	// A managed cluster's add-ons are installed with kubectl apply, though not by the user.
	if o.isExported() && o.label("addonmanager.kubernetes.io/mode").Is("Reconcile") {
		return true
	}
	return !o.wasInstalled() &&
		(slices.Contains(madeKinds, o.GroupKind()) || slices.Contains(madeKeys, o.Key()) || o.isMadeOfItsKind())
}

// wasInstalled reports whether kubectl apply or Helm put the object there, whatever it looks like.
func (o *Object) wasInstalled() bool {
	return !o.annotation(LastApplied).IsNull() || !o.annotation("meta.helm.sh/release-name").IsNull()
}

func (o *Object) isMadeOfItsKind() bool {
	switch o.Group {
	case "rbac.authorization.k8s.io":
		return o.isExported() && o.label("kubernetes.io/bootstrapping").Is("rbac-defaults") &&
			o.annotation("rbac.authorization.kubernetes.io/autoupdate").Is("true")
	case "apiregistration.k8s.io":
		return !o.label("kube-aggregator.kubernetes.io/automanaged").IsNull()
	case "flowcontrol.apiserver.k8s.io":
		return o.annotation("apf.kubernetes.io/autoupdate-spec").Is("true")
	case "coordination.k8s.io": // a few charts bring a Lease of their own
		return o.isExported() || !o.Root.Get("spec", "holderIdentity").IsNull()
	case "discovery.k8s.io":
		return strings.HasSuffix(o.label("endpointslice.kubernetes.io/managed-by").Text(), "-controller.k8s.io")
	}
	switch o.GroupKind() {
	case "ConfigMap":
		return o.Name == "kube-root-ca.crt"
	case "Namespace":
		return slices.Contains([]string{"default", "kube-system", "kube-public", "kube-node-lease"}, o.Name) &&
			o.isBare()
	case "ServiceAccount":
		// The controller manager makes an account for each of its controllers.
		isControllers := o.Namespace == "kube-system" && strings.HasSuffix(o.Name, "-controller") && o.isExported()
		return (o.Name == "default" || isControllers) && o.isBare()
	case "Secret":
		return o.Root.Get("type").Is("bootstrap.kubernetes.io/token") && o.isExported() ||
			isTokenOf(o.annotation("kubernetes.io/service-account.name").Text(), o.Name)
	case "Endpoints":
		return o.isMadeEndpoints()
	case "PersistentVolume":
		return o.isExported() && !o.annotation("pv.kubernetes.io/provisioned-by").IsNull()
	}
	return false
}

// isBare reports whether the object says no more than its name, once the cluster's part is taken out.
func (o *Object) isBare() bool {
	root := o.Root.Without(o.WrittenByCluster())
	metadata := root.Get("metadata")
	const identityKeys = 3 // apiVersion, kind and metadata
	return root.Len() == identityKeys && metadata.Get("labels").Len() == 0 && metadata.Get("annotations").Len() == 0
}

// isMadeEndpoints goes by the controller's label or, before 1.33, by the Pods that it lists.
func (o *Object) isMadeEndpoints() bool {
	if o.label("endpoints.kubernetes.io/managed-by").Is("endpoint-controller") ||
		!o.annotation("endpoints.kubernetes.io/last-change-trigger-time").IsNull() {
		return true
	}
	subset := firstItem(o.Root.Get("subsets"))
	isPod := func(addresses document.Node) bool { return firstItem(addresses).Get("targetRef", "kind").Is("Pod") }
	return o.isExported() &&
		(subset.IsNull() || isPod(subset.Get("addresses")) || isPod(subset.Get("notReadyAddresses")))
}
