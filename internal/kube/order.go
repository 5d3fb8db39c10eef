package kube

import (
	"cmp"
	"slices"
)

// installOrder is Helm 4's. A kind's place in it is part of the file names that
// split --number makes, so the places must never change.
var installOrder = []string{
	"PriorityClass", "Namespace", "NetworkPolicy", "ResourceQuota", "LimitRange", "PodSecurityPolicy",
	"PodDisruptionBudget", "ServiceAccount", "Secret", "SecretList", "ConfigMap", "StorageClass",
	"PersistentVolume", "PersistentVolumeClaim", "CustomResourceDefinition", "ClusterRole", "ClusterRoleList",
	"ClusterRoleBinding", "ClusterRoleBindingList", "Role", "RoleList", "RoleBinding", "RoleBindingList",
	"Service", "DaemonSet", "Pod", "ReplicationController", "ReplicaSet", "Deployment",
	"HorizontalPodAutoscaler", "StatefulSet", "Job", "CronJob", "IngressClass", "Ingress", "APIService",
	"MutatingWebhookConfiguration", "ValidatingWebhookConfiguration",
}

// InstallRank returns a kind's place in the install order, from 1. Other kinds have 99.
func InstallRank(kind string) int {
	if i := slices.Index(installOrder, kind); i >= 0 {
		return i + 1
	}
	return 99
}

// CompareKinds orders kinds as Helm installs them, the unknown ones last and by name.
func CompareKinds(a, b string) int {
	if a == b {
		return 0
	}
	return cmp.Or(InstallRank(a)-InstallRank(b), cmp.Compare(a, b))
}
