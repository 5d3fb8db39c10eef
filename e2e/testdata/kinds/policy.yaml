apiVersion: v1
kind: ResourceQuota
metadata: {name: studio, namespace: quotas}
spec:
  hard: {pods: "20", requests.cpu: "8", limits.memory: 16Gi}
  scopes: [NotTerminating]
  scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: In, values: [urgent]}]}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: counts, namespace: quotas}
spec:
  hard: {services: "5", count/jobs.batch: "10", requests.storage: 100Gi}
---
apiVersion: v1
kind: LimitRange
metadata: {name: studio, namespace: quotas}
spec:
  limits:
    - type: Container
      min: {cpu: 50m}
      max: {cpu: "2", memory: 1Gi}
      default: {cpu: 500m, memory: 256Mi}
      defaultRequest: {cpu: 100m}
      maxLimitRequestRatio: {cpu: "10"}
    - {type: PersistentVolumeClaim, min: {storage: 1Gi}}
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: urgent}
value: 1000
preemptionPolicy: Never
description: For firings that cannot wait.
---
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: {name: sealed}
handler: sealed
overhead: {podFixed: {cpu: 100m, memory: 32Mi}}
scheduling:
  nodeSelector: {example.org/sealed: "true"}
  tolerations: [{key: sealed, operator: Exists, effect: NoSchedule}]
---
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata: {name: kiln}
spec: {holderIdentity: kiln-0, leaseDurationSeconds: 15, leaseTransitions: 2, renewTime: "2025-01-31T12:00:00.000000Z"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: potter}
aggregationRule: {clusterRoleSelectors: [{matchLabels: {example.org/potter: "true"}}]}
rules:
  - {nonResourceURLs: [/metrics], verbs: [get]}
  - {apiGroups: [""], resources: [configmaps], resourceNames: [settings], verbs: [get, update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: potter}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: potter}
subjects:
  - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: potters}
  - {kind: ServiceAccount, name: kiln, namespace: default}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: glaze}
webhooks:
  - name: glaze.example.org
    admissionReviewVersions: [v1]
    sideEffects: NoneOnDryRun
    failurePolicy: Ignore
    matchPolicy: Exact
    reinvocationPolicy: IfNeeded
    timeoutSeconds: 5
    clientConfig: {service: {name: glaze, namespace: default, path: /mutate, port: 8443}}
    namespaceSelector: {matchLabels: {team: pottery}}
    matchConditions: [{name: not-nodes, expression: "!('system:nodes' in request.userInfo.groups)"}]
    rules: [{apiGroups: [apps], apiVersions: [v1], operations: [CREATE, UPDATE], resources: ["*"], scope: Namespaced}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: inspect}
webhooks:
  - name: inspect.example.org
    admissionReviewVersions: [v1, v1beta1]
    sideEffects: None
    clientConfig: {url: "https://inspect.invalid/validate"}
    rules: [{apiGroups: [""], apiVersions: ["*"], operations: ["*"], resources: [pods, pods/exec]}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: few-replicas}
spec:
  failurePolicy: Fail
  paramKind: {apiVersion: v1, kind: ConfigMap}
  matchConstraints:
    resourceRules: [{apiGroups: [apps], apiVersions: [v1], operations: [CREATE], resources: [deployments]}]
  variables: [{name: replicas, expression: object.spec.replicas}]
  validations: [{expression: variables.replicas <= 5, message: too many replicas, reason: Invalid}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: few-replicas}
spec:
  policyName: few-replicas
  validationActions: [Deny, Audit]
  paramRef: {name: settings, namespace: default, parameterNotFoundAction: Deny}
  matchResources: {namespaceSelector: {matchLabels: {team: pottery}}}
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata: {name: kiln}
spec:
  priorityLevelConfiguration: {name: studio}
  matchingPrecedence: 900
  distinguisherMethod: {type: ByUser}
  rules:
    - subjects: [{kind: ServiceAccount, serviceAccount: {name: kiln, namespace: default}}]
      resourceRules: [{verbs: [list], apiGroups: [""], resources: [pods], namespaces: ["*"]}]
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
metadata: {name: studio}
spec:
  type: Limited
  limited:
    nominalConcurrencyShares: 10
    lendablePercent: 20
    limitResponse: {type: Queue, queuing: {queues: 16, handSize: 4, queueLengthLimit: 50}}
