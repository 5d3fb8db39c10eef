# Each object is as in upgrade.2.yaml but for one change. Those named replaced-* change a field that is immutable.
apiVersion: v1
kind: Service
metadata: {name: node-port-inserted}
spec: {type: NodePort, selector: {app: a}, ports: [{name: http, port: 80}]}
---
apiVersion: v1
kind: Service
metadata: {name: to-load-balancer}
spec: {selector: {app: a}, ports: [{port: 80}]}
---
apiVersion: v1
kind: Service
metadata: {name: to-local-traffic}
spec: {type: LoadBalancer, selector: {app: a}, ports: [{port: 80}]}
---
apiVersion: v1
kind: Service
metadata: {name: from-load-balancer}
spec:
  type: LoadBalancer
  externalTrafficPolicy: Local
  sessionAffinity: ClientIP
  selector: {app: a}
  ports: [{port: 80}]
---
apiVersion: v1
kind: Service
metadata: {name: replaced-headless}
spec: {selector: {app: a}, ports: [{port: 80}]}
---
apiVersion: v1
kind: Service
metadata: {name: replaced-external-name}
spec: {selector: {app: a}, ports: [{port: 80}]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: replaced-role}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
subjects: [{kind: User, name: ann}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: subject-inserted}
roleRef: {kind: ClusterRole, name: view}
subjects: [{kind: User, name: ann}]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: replaced-immutable}
immutable: true
data: {a: one}
---
apiVersion: v1
kind: Secret
metadata: {name: replaced-immutable}
immutable: true
stringData: {a: one}
---
apiVersion: v1
kind: Secret
metadata: {name: key-removed}
stringData: {a: one, b: two}
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: replaced-parameters}
provisioner: example.org/disk
parameters: {type: slow}
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: replaced-value}
value: 10
---
apiVersion: v1
kind: Pod
metadata: {name: replaced-command}
spec: {containers: [{name: c, image: app, command: [one]}]}
---
apiVersion: v1
kind: Pod
metadata: {name: labelled}
spec: {containers: [{name: c, image: app, volumeMounts: [{name: t, mountPath: /t}]}], volumes: [{name: t}]}
---
apiVersion: batch/v1
kind: Job
metadata: {name: deadline-added}
spec: {template: {spec: {restartPolicy: Never, containers: [{name: c, image: "app:1"}]}}}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: pinned}
spec:
  schedule: "0 0 1 1 *"
  jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: c, image: app}]}}}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: replaced-claims}
spec:
  selector: {matchLabels: {app: claims}}
  template: {metadata: {labels: {app: claims}}, spec: {containers: [{name: c, image: "db:1"}]}}
  volumeClaimTemplates:
    - {metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: defaults-written}
spec:
  selector: {matchLabels: {app: written}}
  template: {metadata: {labels: {app: written}}, spec: {containers: [{name: c, image: "db:1"}]}}
  volumeClaimTemplates:
    - {metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: egress-added}
spec: {podSelector: {}, ingress: [{ports: [{port: 80}]}]}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: behaviour-added}
spec: {maxReplicas: 3, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: elsewhere}}
