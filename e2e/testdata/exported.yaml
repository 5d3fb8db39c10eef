# Objects that the server or a controller writes into, or makes others from.
{apiVersion: v1, kind: Namespace, metadata: {name: moved, labels: {team: shop}}}
---
apiVersion: v1
kind: Service
metadata: {name: headless, namespace: moved}
spec: {clusterIP: None, selector: {app: db}, ports: [{port: 5432}]}
---
apiVersion: v1
kind: Service
metadata: {name: outside, namespace: moved}
spec:
  type: LoadBalancer
  externalTrafficPolicy: Local
  selector: {app: web}
  ports: [{name: chosen, port: 80, nodePort: 30080}, {name: allocated, port: 443}]
---
apiVersion: v1
kind: Service
metadata: {name: pinned, namespace: moved}
spec: {clusterIP: 10.0.0.53, ports: [{port: 53}]}
---
apiVersion: v1
kind: Endpoints
metadata: {name: pinned, namespace: moved}
subsets: [{addresses: [{ip: 192.0.2.1}], ports: [{port: 53}]}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: once, namespace: moved}
spec:
  template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: manual, namespace: moved}
spec:
  manualSelector: true
  selector: {matchLabels: {job-name: mine}}
  template:
    metadata: {labels: {job-name: mine}}
    spec: {restartPolicy: Never, containers: [{name: a, image: a}]}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: nightly, namespace: moved}
spec:
  schedule: 0 3 * * *
  jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: moved}
spec:
  selector: {matchLabels: {app: web}}
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: a, image: a}]}}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent, namespace: moved}
spec:
  selector: {matchLabels: {app: agent}}
  template: {metadata: {labels: {app: agent}}, spec: {containers: [{name: a, image: a}]}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db, namespace: moved}
spec:
  serviceName: headless
  selector: {matchLabels: {app: db}}
  template: {metadata: {labels: {app: db}}, spec: {containers: [{name: a, image: a}]}}
  volumeClaimTemplates:
  - metadata: {name: data}
    spec: {storageClassName: slow, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: robot, namespace: moved}}
---
apiVersion: v1
kind: Secret
type: kubernetes.io/service-account-token
metadata: {name: robot-token, namespace: moved, annotations: {kubernetes.io/service-account.name: robot}}
---
apiVersion: v1
kind: Pod
metadata: {name: bare, namespace: moved, labels: {track: blue}}
spec:
  topologySpreadConstraints:
  - {maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {}, matchLabelKeys: [track]}
  affinity:
    podAntiAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
      - {topologyKey: zone, labelSelector: {matchLabels: {app: web}}, matchLabelKeys: [track]}
      - {topologyKey: zone, labelSelector: {matchLabels: {app: db}}, mismatchLabelKeys: [track]}
  serviceAccountName: robot
  tolerations: [{key: mine, operator: Exists}]
  initContainers: [{name: first, image: a}]
  containers: [{name: a, image: a}]
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: disk}
spec: {storageClassName: "", accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, hostPath: {path: /data}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: files, namespace: moved}
spec: {storageClassName: "", accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: gathered}
aggregationRule: {clusterRoleSelectors: [{matchLabels: {gather: "yes"}}]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: part, labels: {gather: "yes"}}
rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]
---
{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: urgent}, value: 1000}
