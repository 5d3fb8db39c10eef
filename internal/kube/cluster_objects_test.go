package kube

import (
	"strings"
	"testing"
)

// shorthand spells out the long parts of the cases below.
var shorthand = strings.NewReplacer(
	"OPERATOR", "ownerReferences: [{apiVersion: example.org/v1, kind: Fleet, controller: true}]",
	"BUILT-IN", "ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, controller: true}]",
	"SEALED", "ownerReferences: [{apiVersion: bitnami.com/v1alpha1, kind: SealedSecret, controller: true}]",
	"HELM", "annotations: {meta.helm.sh/release-name: a}",
	"LAST", LastApplied,
	"ROLE", "rbac.authorization.k8s.io/v1 ClusterRole name: a, labels: {kubernetes.io/bootstrapping: rbac-defaults}, "+
		`annotations: {rbac.authorization.kubernetes.io/autoupdate: "true"}`,
	"VOLUME", "v1 PersistentVolume name: a, annotations: {pv.kubernetes.io/provisioned-by: b}",
)

// exported reads the API version, the kind, the metadata and, after "|", the other fields.
func exported(t *testing.T, text, serverMetadata string) *Object {
	t.Helper()
	words := strings.SplitN(shorthand.Replace(text), " ", 3)
	metadata, rest, _ := strings.Cut(words[2], "|")
	return parseObject(t,
		"{apiVersion: "+words[0]+", kind: "+words[1]+", metadata: {"+serverMetadata+metadata+"}, "+rest+"}")
}

func TestWhatAClusterMakesAgain(t *testing.T) {
	for _, text := range []string{
		"v1 Pod name: a, BUILT-IN",
		"v1 Pod name: a, BUILT-IN, managedFields: [{manager: m, operation: Apply, fieldsV1: {f:metadata: {}}}]",
		"v1 Pod name: a, BUILT-IN, managedFields: [{manager: kubectl, operation: Update, subresource: resize}]",
		"apps/v1 ReplicaSet name: a, BUILT-IN, HELM",
		"apps/v1 ControllerRevision name: a, BUILT-IN, annotations: {LAST: '{kind: StatefulSet, metadata: {name: a}}'}",
		"v1 Service name: a, OPERATOR, HELM, managedFields: [{manager: operator, operation: Update}]",
		"v1 Service name: a, OPERATOR, managedFields: [{manager: operator, operation: Apply, " +
			"fieldsV1: {f:metadata: {f:ownerReferences: {}}, f:spec: {}}}]",
		"v1 Secret name: a, SEALED",
		"v1 PersistentVolumeClaim name: a, BUILT-IN",
		"VOLUME | spec: {persistentVolumeReclaimPolicy: Delete}",
		"v1 Event name: a",
		"v1 Node name: a",
		"v1 ConfigMap name: kube-root-ca.crt",
		"v1 Service name: kubernetes, namespace: default",
		"v1 Namespace name: default, labels: {kubernetes.io/metadata.name: default}",
		"v1 ServiceAccount name: default",
		"v1 ServiceAccount name: job-controller, namespace: kube-system",
		"v1 Endpoints name: a | subsets: [{addresses: [{targetRef: {kind: Pod}}]}]",
		"v1 Secret name: a-token-x7k2p, annotations: {kubernetes.io/service-account.name: a}",
		"coordination.k8s.io/v1 Lease name: a",
		"ROLE, managedFields: [{manager: clusterrole-aggregation-controller, operation: Apply, " +
			"fieldsV1: {f:rules: {}}}]",
	} {
		if !exported(t, text, "uid: u, ").IsMadeByCluster() {
			t.Errorf("%s is kept", text)
		}
		showsServer := strings.Contains(text, "managedFields") || strings.Contains(text, "LAST")
		if !showsServer && exported(t, text, "").IsMadeByCluster() {
			t.Errorf("%s is left out, though it has never been on a server", text)
		}
	}
}

func TestWhatAClusterDoesNotMakeAgain(t *testing.T) {
	for _, text := range []string{
		"v1 Pod name: a, ownerReferences: [{name: b}]",
		"v1 Pod name: a, BUILT-IN, annotations: {LAST: '{kind: Pod, metadata: {name: a}}'}",
		"v1 Service name: a, OPERATOR, HELM",
		"v1 Service name: a, OPERATOR, managedFields: [{manager: kubectl-create, operation: Update}]",
		"v1 Service name: a, OPERATOR, managedFields: [{manager: ci, operation: Apply, fieldsV1: {f:spec: {}}}]",
		"v1 Node name: a, managedFields: [{manager: kubectl, operation: Apply}]",
		"v1 ConfigMap name: a, labels: {addonmanager.kubernetes.io/mode: Reconcile}",
		"v1 Secret name: a, OPERATOR",
		"v1 PersistentVolumeClaim name: a, OPERATOR",
		"VOLUME | spec: {persistentVolumeReclaimPolicy: Retain}",
		"example.org/v1 Event name: a",
		"v1 Service name: kubernetes, namespace: shop",
		"v1 Namespace name: default, labels: {team: a}",
		"v1 ServiceAccount name: default | imagePullSecrets: [{name: a}]",
		"v1 ServiceAccount name: load-balancer-controller, namespace: kube-system",
		"v1 Endpoints name: a | subsets: [{addresses: [{ip: 192.0.2.1}]}]",
		"v1 Secret name: a-token, annotations: {kubernetes.io/service-account.name: a}",
		"coordination.k8s.io/v1 Lease name: a, HELM",
		"ROLE, managedFields: [{manager: helm, operation: Update}]",
	} {
		if exported(t, text, "uid: u, ").IsMadeByCluster() {
			t.Errorf("%s is left out", text)
		}
	}
}

func TestHasFinished(t *testing.T) {
	for text, want := range map[string]bool{
		"batch/v1 Job name: a | status: {completionTime: now}":                             true,
		"batch/v1 Job name: a | status: {conditions: [{type: Failed, status: 'True'}]}":    true,
		"batch/v1 Job name: a | status: {conditions: [{type: Suspended, status: 'True'}]}": false,
		"batch/v1 Job name: a | status: {active: 1, failed: 1}":                            false,
		"v1 Pod name: a | status: {phase: Succeeded}":                                      true,
		"v1 Pod name: a | status: {phase: Running}":                                        false,
		"example.org/v1 Job name: a | status: {completionTime: now}":                       false,
	} {
		if got := exported(t, text, "uid: u, ").HasFinished(); got != want {
			t.Errorf("%s: got %v", text, got)
		}
	}
}
