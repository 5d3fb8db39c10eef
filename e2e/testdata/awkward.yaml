# Valid objects that kubernetes_manifest cannot take as they are written.
apiVersion: v1
kind: Namespace
metadata:
  name: awkward
  namespace: ignored
  creationTimestamp: null
spec: {}
status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: widgets.example.org
  creationTimestamp: null
spec:
  group: example.org
  scope: Namespaced
  preserveUnknownFields: false
  names: {kind: Widget, plural: widgets, shortNames: []}
  versions:
    - name: v1
      served: true
      storage: true
      deprecated: false
      subresources: {status: {}}
      additionalPrinterColumns:
        - {name: Size, type: integer, jsonPath: .spec.size, priority: 0, description: ""}
      schema:
        openAPIV3Schema:
          type: object
          description: ""
          required: []
          properties:
            status: {type: object, properties: {}}
            spec:
              type: object
              properties:
                size: {type: integer, minimum: 0, default: 0, nullable: false}
                ratio: {type: number, maximum: 1.5}
                note: {type: string, default: ""}
                gone: {type: string}
                maybe: {type: string, nullable: true}
                ready: {type: boolean}
                tags: {type: array, items: {type: string}, default: []}
                port: {x-kubernetes-int-or-string: true}
                labels: {type: object, additionalProperties: {type: string}}
                extra: {type: object, x-kubernetes-preserve-unknown-fields: true}
status:
  acceptedNames: {kind: "", plural: ""}
  conditions: []
  storedVersions: []
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: fleets.example.org
spec:
  group: example.org
  scope: Cluster
  names: {kind: Fleet, plural: fleets}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: example.org/v1
kind: Widget
metadata: {name: zeroes, namespace: awkward, labels: {}, annotations: null}
spec:
  size: 0
  ratio: 0.5
  note: ""
  gone: null
  maybe: null
  ready: false
  tags: []
  port: 80
  labels: {a: b, c: null}
  extra: {gone: null, deep: {x: null}, empty: {}, none: [], zero: 0}
---
apiVersion: example.org/v1
kind: Fleet
metadata: {name: scoped, namespace: ignored}
spec: {ships: [{name: a}]}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: nulls
  namespace: awkward
  labels: {empty: null}
data: {none: null, empty: "", template: "${x} %{y}"}
binaryData:
  wrapped: |
    aGVs
    bG8=
---
apiVersion: v1
kind: Secret
metadata: {name: mixed, namespace: awkward}
immutable: true
data: {binary: /wD+, empty: "", none: null, both: b2xk}
stringData: {both: new}
---
apiVersion: v1
kind: Secret
metadata: {name: bare, namespace: awkward}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: robot, namespace: awkward}
secrets: []
automountServiceAccountToken: false
---
apiVersion: v1
kind: Secret
metadata:
  name: robot
  namespace: awkward
  annotations: {kubernetes.io/service-account.name: robot}
type: kubernetes.io/service-account-token
---
apiVersion: v1
kind: Service
metadata: {name: web, namespace: awkward}
spec:
  type: ""
  sessionAffinity: ""
  publishNotReadyAddresses: false
  ports:
    - {name: "", port: 80, targetPort: 0, protocol: "", nodePort: null}
status: {loadBalancer: {}}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: quota, namespace: awkward}
spec:
  hard: {count/jobs.batch: 1000, count/cronjobs.batch: 10}
  scopes: []
---
apiVersion: v1
kind: LimitRange
metadata: {name: limits, namespace: default}
spec:
  limits:
    - {type: Container, max: {cpu: 2.0, memory: 2048Mi}, min: {cpu: 0.0001}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: store, namespace: awkward}
spec:
  replicas: 0
  serviceName: ""
  selector: {matchLabels: {app: store}, matchExpressions: []}
  updateStrategy: {}
  template:
    metadata: {labels: {app: store}, creationTimestamp: null, annotations: {}}
    spec:
      affinity: {}
      securityContext: {}
      hostNetwork: false
      containers:
        - name: store
          image: store
          args: ["", null]
          resources: {limits: {cpu: 1, memory: 1.5Gi}, requests: {}}
          env:
            - name: CPUS
              valueFrom: {resourceFieldRef: {resource: limits.cpu, divisor: 1000m}}
          livenessProbe: {httpGet: {port: 80, path: "", host: ""}, periodSeconds: 0}
          securityContext: {allowPrivilegeEscalation: false, capabilities: {add: []}}
      volumes:
        - {name: scratch, emptyDir: {medium: ""}}
        - {name: nulls, configMap: {name: nulls, defaultMode: 0400}}
  volumeClaimTemplates:
    - apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: {name: data, creationTimestamp: null}
      spec:
        accessModes: [ReadWriteOnce]
        storageClassName: ""
        resources: {requests: {storage: 1024Mi}}
      status: {}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: nightly, namespace: awkward}
spec:
  schedule: "0 3 * * *"
  suspend: false
  jobTemplate:
    metadata: {creationTimestamp: null}
    spec:
      backoffLimit: 0
      template:
        metadata: {}
        spec:
          restartPolicy: Never
          containers: [{name: job, image: job, resources: {}}]
---
apiVersion: v1
kind: Pod
metadata: {name: lone, namespace: awkward}
spec:
  containers: [{name: app, image: app}]
  tolerations: [{key: spot, operator: Exists, effect: ""}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: gathered}
aggregationRule:
  clusterRoleSelectors: [{matchLabels: {gather: "true"}}]
rules: []
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: people, namespace: awkward}
roleRef: {apiGroup: "", kind: ClusterRole, name: gathered}
subjects:
  - {kind: Group, name: people, apiGroup: ""}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: open, namespace: awkward}
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
  ingress: [{}, {from: [{namespaceSelector: {matchLabels: {}}}], ports: []}]
  egress: []
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: all, namespace: awkward}
spec: {maxUnavailable: 0, selector: {}}
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: low}
value: 0
globalDefault: false
