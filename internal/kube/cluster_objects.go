package kube

import (
	"slices"
	"strings"

	"yamlsplit/internal/document"
)

// This file says which whole objects a cluster makes, so that another would make its own.

// madeKinds report on a running cluster.
var madeKinds = []string{
	"Event", "Event.events.k8s.io", "Node",
	"NodeMetrics.metrics.k8s.io", "PodMetrics.metrics.k8s.io", "IPAddress.networking.k8s.io",
	"CSINode.storage.k8s.io", "CSIStorageCapacity.storage.k8s.io", "VolumeAttachment.storage.k8s.io",
	"CertificateSigningRequest.certificates.k8s.io", "PodCertificateRequest.certificates.k8s.io",
	"ResourceSlice.resource.k8s.io", "StorageVersion.internal.apiserver.k8s.io",
	"Lease.coordination.k8s.io", "LeaseCandidate.coordination.k8s.io",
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

// controllerAccounts are the ServiceAccounts that kube-controller-manager makes for itself in kube-system.
var controllerAccounts = strings.Fields(`attachdetach-controller bootstrap-signer certificate-controller
	clusterrole-aggregation-controller cronjob-controller daemon-set-controller deployment-controller
	device-taint-eviction-controller disruption-controller endpoint-controller endpointslice-controller
	endpointslicemirroring-controller ephemeral-volume-controller expand-controller generic-garbage-collector
	horizontal-pod-autoscaler job-controller legacy-service-account-token-cleaner namespace-controller node-controller
	persistent-volume-binder pod-garbage-collector pv-protection-controller pvc-protection-controller
	replicaset-controller replication-controller resource-claim-controller resourcequota-controller
	root-ca-cert-publisher route-controller selinux-warning-controller service-account-controller
	service-cidrs-controller service-controller statefulset-controller token-cleaner ttl-after-finished-controller
	ttl-controller validatingadmissionpolicy-status-controller volumeattributesclass-protection-controller`)

// secretSources are the kinds whose controllers copy a Secret from a source, and so can make it again.
var secretSources = []string{
	"SealedSecret.bitnami.com", "ExternalSecret.external-secrets.io", "SopsSecret.isindir.github.com",
	"OnePasswordItem.onepassword.com", "VaultStaticSecret.secrets.hashicorp.com",
	"VaultDynamicSecret.secrets.hashicorp.com", "VaultPKISecret.secrets.hashicorp.com",
}

// IsMadeByCluster reports whether a cluster or a controller made the object, and would make it again.
func (o *Object) IsMadeByCluster() bool {
	if o.APIVersion == "v1" && o.Kind == "ComponentStatus" { // it is never stored, so it has no uid
		return true
	}
	if !o.IsKubernetes() || !o.isExported() || o.wasApplied() {
		return false
	}
	if controller, isOwned := o.controller(); isOwned {
		return o.isRemadeBy(controller)
	}
	return slices.Contains(madeKinds, o.GroupKind()) || slices.Contains(madeKeys, o.Key()) || o.isMadeOfItsKind()
}

// HasFinished reports whether the object is a Job or a Pod that has run to its end, and would run again if applied.
func (o *Object) HasFinished() bool {
	status := o.Root.Get("status")
	switch {
	case o.Is("", "Pod"):
		return status.Get("phase").Is("Succeeded") || status.Get("phase").Is("Failed")
	case o.Is("batch", "Job"):
		ends := []string{"Complete", "Failed", "SuccessCriteriaMet", "FailureTarget"}
		for condition := range status.Get("conditions").Items() {
			if condition.Get("status").Is("True") && slices.ContainsFunc(ends, condition.Get("type").Is) {
				return true
			}
		}
		return !status.Get("completionTime").IsNull()
	}
	return false
}

// MayHaveBeenAdopted reports whether an operator owns the object, and only the managedFields that the
// export lacks could tell if a user applied it first.
func (o *Object) MayHaveBeenAdopted() bool {
	controller, isOwned := o.controller()
	return isOwned && controller.IsCustom() && o.managedFields().IsNull()
}

// controller returns the type of the owner that controls the object.
func (o *Object) controller() (id ID, isOwned bool) {
	for owner := range o.Root.Get("metadata", "ownerReferences").Items() {
		if owner.Get("controller").Is("true") {
			return Identify(owner), true
		}
	}
	return ID{}, false
}

// isRemadeBy reports whether a controller would make the same object again. It would not generate the
// same password, nor find the same disk.
func (o *Object) isRemadeBy(controller ID) bool {
	switch o.GroupKind() {
	case "Secret":
		return slices.Contains(secretSources, controller.GroupKind())
	case "PersistentVolumeClaim":
		return !controller.IsCustom()
	case "PersistentVolume":
		return !o.isRetained()
	}
	return true
}

func (o *Object) isRetained() bool {
	return o.Root.Get("spec", "persistentVolumeReclaimPolicy").Is("Retain")
}

func (o *Object) isMadeOfItsKind() bool {
	switch o.Group {
	case "rbac.authorization.k8s.io":
		return o.label("kubernetes.io/bootstrapping").Is("rbac-defaults") &&
			o.annotation("rbac.authorization.kubernetes.io/autoupdate").Is("true")
	case "apiregistration.k8s.io":
		return !o.label("kube-aggregator.kubernetes.io/automanaged").IsNull()
	case "flowcontrol.apiserver.k8s.io":
		return o.annotation("apf.kubernetes.io/autoupdate-spec").Is("true")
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
		isControllers := o.Namespace == "kube-system" && slices.Contains(controllerAccounts, o.Name)
		return (o.Name == "default" || isControllers) && o.isBare()
	case "Secret":
		return o.Root.Get("type").Is("bootstrap.kubernetes.io/token") ||
			isTokenOf(o.annotation("kubernetes.io/service-account.name").Text(), o.Name)
	case "Endpoints":
		return o.isMadeEndpoints()
	case "PersistentVolume":
		return !o.annotation("pv.kubernetes.io/provisioned-by").IsNull() && !o.isRetained()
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
	return subset.IsNull() || isPod(subset.Get("addresses")) || isPod(subset.Get("notReadyAddresses"))
}
