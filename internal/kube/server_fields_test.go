package kube

import (
	"strings"
	"testing"

	"yamlsplit/internal/emit"
	"yamlsplit/internal/testkit/trees"
)

func parseObject(t *testing.T, text string) *Object {
	t.Helper()
	root := trees.Parse(t, text).Root
	return &Object{ID: Identify(root), Root: root}
}

// In these cases, what the cluster wrote stands between « and ».
var writtenCases = map[string]string{
	"metadata": `{apiVersion: v1, kind: Namespace, metadata: {name: a, «uid: u, generation: 1, managedFields: [{}],
		annotations: {deployment.kubernetes.io/revision: "2"}, ownerReferences: [{uid: v}],»
		labels: {«kubernetes.io/metadata.name: a,» mine: b}, finalizers: [«orphan,» example.org/mine]},
		«spec: {finalizers: [kubernetes]}, status: {phase: Active}»}`,
	"no Kubernetes object": `{status: done, metadata: {uid: u}}`,
	"a manifest's address": `{apiVersion: v1, kind: Service, metadata: {name: a, «creationTimestamp: null»},
		spec: {clusterIP: 10.0.0.53, ipFamilies: [IPv4]}, «status: {loadBalancer: {}}»}`,
	"headless": `{apiVersion: v1, kind: Service, metadata: {name: a, «uid: u»},
		spec: {clusterIP: None, clusterIPs: [None], ipFamilies: [IPv6]}}`,
	"no record of the request": `{apiVersion: v1, kind: Service, metadata: {name: a, «uid: u»},
		spec: {«clusterIP: 10.0.0.9, clusterIPs: [10.0.0.9], ipFamilies: [IPv4], healthCheckNodePort: 31000,»
		ports: [{port: 80, nodePort: 31001}]}}`,
	"last applied": `{apiVersion: v1, kind: Service, metadata: {name: a, «annotations: {` + LastApplied + `:
		'{"spec": {"clusterIP": "10.0.0.53", "ports": [{"nodePort": 31000}, {"port": 2}]}}'}»},
		spec: {clusterIP: 10.0.0.53, «clusterIPs: [10.0.0.53],»
		ports: [{port: 1, nodePort: 31000}, {port: 2, «nodePort: 31001»}, {port: 3, nodePort: 30003}]}}`,
	"managed fields": `{apiVersion: v1, kind: Service, metadata: {name: a, «managedFields: [{fieldsV1: {"f:spec":
		{"f:clusterIP": {}, "f:ports": {'k:{"port":1,"protocol":"TCP"}': {"f:nodePort": {}}}}}}]»},
		spec: {clusterIP: 10.0.0.53,
		ports: [{port: 1, protocol: TCP, nodePort: 31000}, {port: 1, protocol: UDP, «nodePort: 31001»}]}}`,
	"Job": `{apiVersion: batch/v1, kind: Job, metadata: {name: a, «labels: {controller-uid: u, job-name: a}»},
		spec: {«selector: {matchLabels: {batch.kubernetes.io/controller-uid: u}},»
		template: {metadata: {«creationTimestamp: null,» labels: {app: a, «job-name: a, controller-uid: u»}}}}}`,
	"manual selector": `{apiVersion: batch/v1, kind: Job, metadata: {name: a}, spec: {manualSelector: true,
		selector: {matchLabels: {controller-uid: u}}, template: {metadata: {labels: {controller-uid: u}}}}}`,
	"Pod": `{apiVersion: v1, kind: Pod, metadata: {name: a, «uid: u»}, spec: {«nodeName: n1, priority: 0,»
		containers: [{name: a, «volumeMounts: [{name: kube-api-access-28ktg}]»}],
		volumes: [«{name: kube-api-access-28ktg},» {name: kube-api-access-yours}],
		tolerations: [{key: node.kubernetes.io/not-ready, effect: NoExecute, tolerationSeconds: 5},
		«{key: node.kubernetes.io/unreachable, effect: NoExecute, tolerationSeconds: 300}»]}}`,
	"dry run": `{apiVersion: v1, kind: Service, metadata: {name: a},
		spec: {clusterIP: 10.0.0.53}, «status: {loadBalancer: {}}»}`,
	"label keys": `{apiVersion: v1, kind: Pod, metadata: {name: a, «uid: u»}, spec: {
		topologySpreadConstraints: [{matchLabelKeys: [k], labelSelector: {matchLabels: {a: b},
		«matchExpressions: [{key: k, operator: In, values: [v]}]»}}],
		affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{mismatchLabelKeys: [k],
		labelSelector: {matchExpressions: [{key: k, operator: Exists}, «{key: k, operator: NotIn, values: [v]}»]}}]},
		podAntiAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{podAffinityTerm: {«matchLabelKeys: [k],»
		labelSelector: {matchExpressions: [{key: k, operator: In, values: [v]}]}}}]}}}}`,
	"templates": `{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: a, «uid: u»}, spec: {template:
		{«metadata: {annotations: {kubectl.kubernetes.io/restartedAt: now}},» spec: {volumes: [{emptyDir: {}}]}},
		volumeClaimTemplates: [{metadata: {name: d, «creationTimestamp: null»}, «status: {phase: Pending}»}]}}`,
	"bound claim": `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: a,
		«annotations: {pv.kubernetes.io/bound-by-controller: "yes"}»}, spec: {«volumeName: v,» volumeMode: Block}}`,
	"chosen volume": `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: a, «uid: u»},
		spec: {volumeName: v}}`,
	"volume": `{apiVersion: v1, kind: PersistentVolume, metadata: {name: a}, spec: {claimRef: {name: c, «uid: u»}}}`,
	"token": `{apiVersion: v1, kind: Secret, type: kubernetes.io/service-account-token, metadata: {name: a, «uid: u»},
		«data: {token: dA==, ca.crt: dA==, namespace: dA==}»}`,
	"account": `{apiVersion: v1, kind: ServiceAccount, metadata: {name: a, «uid: u»},
		secrets: [«{name: a-token-x7k2p},» {name: a-token-mine}]}`,
	"aggregate": `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: a, «uid: u»},
		aggregationRule: {}, «rules: [{verbs: [get]}]»}`,
}

func TestWrittenByCluster(t *testing.T) {
	for name, text := range writtenCases {
		t.Run(name, func(t *testing.T) {
			var users string
			for part := range strings.SplitSeq(text, "»") {
				before, _, _ := strings.Cut(part, "«")
				users += before
			}
			want := string(emit.JSON(nil, parseObject(t, users).Root))
			// The second time shows that a clean object stays as it is.
			for _, input := range []string{strings.NewReplacer("«", "", "»", "").Replace(text), users} {
				o := parseObject(t, input)
				if got := string(emit.JSON(nil, o.Root.Without(o.WrittenByCluster()))); got != want {
					t.Errorf("got  %s\nwant %s", got, want)
				}
			}
		})
	}
}
