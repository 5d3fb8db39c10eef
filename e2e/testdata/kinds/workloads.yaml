# Valid objects that use many fields, for the kinds and fields that real charts seldom have.
apiVersion: v1
kind: Pod
metadata:
  name: kiln
  labels: {app: kiln, example.org/tier: back}
  annotations: {example.org/owner: pottery}
  finalizers: [example.org/cool-down]
spec:
  restartPolicy: OnFailure
  activeDeadlineSeconds: 600
  terminationGracePeriodSeconds: 20
  hostname: kiln
  subdomain: studio
  serviceAccountName: kiln
  schedulerName: default-scheduler
  dnsPolicy: None
  dnsConfig:
    nameservers: [192.0.2.53]
    searches: [studio.example.org]
    options: [{name: ndots, value: "2"}]
  hostAliases: [{ip: 192.0.2.7, hostnames: [shed.example.org]}]
  imagePullSecrets: [{name: registry}]
  nodeSelector: {kubernetes.io/os: linux}
  os: {name: linux}
  readinessGates: [{conditionType: example.org/warm}]
  schedulingGates: [{name: example.org/quota}]
  securityContext:
    runAsUser: 1000
    runAsGroup: 1000
    fsGroup: 2000
    fsGroupChangePolicy: OnRootMismatch
    supplementalGroups: [3000]
    seccompProfile: {type: Localhost, localhostProfile: profiles/kiln.json}
    appArmorProfile: {type: RuntimeDefault}
    sysctls: [{name: net.ipv4.tcp_syncookies, value: "1"}]
  tolerations:
    - {key: heat, operator: Equal, value: high, effect: NoSchedule}
    - {key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 60}
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms:
          - matchExpressions:
              - {key: kubernetes.io/arch, operator: In, values: [amd64, arm64]}
              - {key: example.org/shelves, operator: Gt, values: ["2"]}
            matchFields: [{key: metadata.name, operator: NotIn, values: [shed]}]
      preferredDuringSchedulingIgnoredDuringExecution:
        - weight: 10
          preference: {matchExpressions: [{key: fast, operator: Exists}]}
    podAntiAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        - topologyKey: kubernetes.io/hostname
          namespaces: [default]
          labelSelector: {matchExpressions: [{key: app, operator: In, values: [kiln]}]}
      preferredDuringSchedulingIgnoredDuringExecution:
        - weight: 50
          podAffinityTerm: {topologyKey: topology.kubernetes.io/zone, labelSelector: {matchLabels: {app: kiln}}}
  topologySpreadConstraints:
    - maxSkew: 1
      minDomains: 2
      topologyKey: topology.kubernetes.io/zone
      whenUnsatisfiable: DoNotSchedule
      nodeTaintsPolicy: Honor
      labelSelector: {matchLabels: {app: kiln}}
  initContainers:
    - name: preheat
      image: registry.example.org/preheat:1
      command: [preheat, --slow]
    - name: vent
      image: registry.example.org/vent:1
      restartPolicy: Always
      startupProbe: {grpc: {port: 7200}, failureThreshold: 30}
  containers:
    - name: kiln
      image: registry.example.org/kiln:2
      imagePullPolicy: IfNotPresent
      terminationMessagePolicy: FallbackToLogsOnError
      ports:
        - {name: web, containerPort: 7100, hostPort: 7100, protocol: TCP}
        - {name: stats, containerPort: 7101, protocol: UDP}
      envFrom:
        - {prefix: KILN_, configMapRef: {name: settings}}
        - secretRef: {name: login, optional: true}
      env:
        - {name: MODE, value: slow}
        - {name: NODE, valueFrom: {fieldRef: {apiVersion: v1, fieldPath: spec.nodeName}}}
        - {name: APP, valueFrom: {fieldRef: {fieldPath: "metadata.labels['app']"}}}
        - {name: MEMORY, valueFrom: {resourceFieldRef: {resource: limits.memory, divisor: 1Mi}}}
        - {name: CONE, valueFrom: {configMapKeyRef: {name: settings, key: cone}}}
        - {name: USER, valueFrom: {secretKeyRef: {name: login, key: username}}}
      resources:
        requests: {cpu: 250m, memory: 64Mi, ephemeral-storage: 1Gi, example.org/burner: "1"}
        limits: {cpu: "1", memory: 128Mi, example.org/burner: "1", hugepages-2Mi: 4Mi}
      resizePolicy: [{resourceName: cpu, restartPolicy: NotRequired}]
      livenessProbe:
        httpGet: {path: /alive, port: web, scheme: HTTP, httpHeaders: [{name: X-Probe, value: "1"}]}
        initialDelaySeconds: 5
        successThreshold: 1
        terminationGracePeriodSeconds: 5
      readinessProbe: {tcpSocket: {port: 7100}, periodSeconds: 3, successThreshold: 2}
      lifecycle:
        postStart: {exec: {command: [light]}}
        preStop: {sleep: {seconds: 5}}
      securityContext:
        allowPrivilegeEscalation: false
        procMount: Default
        capabilities: {drop: [ALL], add: [NET_BIND_SERVICE]}
      volumeDevices: [{name: raw, devicePath: /dev/raw}]
      volumeMounts:
        - {name: settings, mountPath: /etc/kiln, subPath: kiln.conf, readOnly: true}
        - {name: scratch, mountPath: /tmp, subPathExpr: $(NODE)}
        - {name: host, mountPath: /host, mountPropagation: HostToContainer}
  volumes:
    - {name: settings, configMap: {name: settings, defaultMode: 420, items: [{key: cone, path: kiln.conf, mode: 256}]}}
    - {name: login, secret: {secretName: login, items: [{key: username, path: login/user}]}}
    - {name: scratch, emptyDir: {medium: Memory, sizeLimit: 16Mi}}
    - {name: host, hostPath: {path: /var/log, type: Directory}}
    - {name: raw, persistentVolumeClaim: {claimName: raw}}
    - {name: share, nfs: {server: files.example.org, path: /glazes}}
    - {name: vault, csi: {driver: vault.example.org, nodePublishSecretRef: {name: login}}}
    - name: facts
      downwardAPI:
        items:
          - {path: labels, fieldRef: {fieldPath: metadata.labels}}
          - {path: cpu, resourceFieldRef: {containerName: kiln, resource: requests.cpu, divisor: 1m}}
    - name: all
      projected:
        sources:
          - serviceAccountToken: {audience: studio, expirationSeconds: 3600, path: token}
          - configMap: {name: settings, items: [{key: cone, path: cone}]}
          - secret: {name: login}
    - name: work
      ephemeral:
        volumeClaimTemplate:
          spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: wheel
  ownerReferences:
    - {apiVersion: example.org/v1, kind: Studio, name: north, uid: 0b6f3c1e-0000-4000-8000-000000000001}
spec:
  replicas: 3
  minReadySeconds: 5
  progressDeadlineSeconds: 300
  revisionHistoryLimit: 4
  strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 25%, maxUnavailable: 0}}
  selector:
    matchLabels: {app: wheel}
    matchExpressions: [{key: tier, operator: In, values: [front]}]
  template:
    metadata: {labels: {app: wheel, tier: front}}
    spec:
      restartPolicy: Always
      priorityClassName: urgent
      containers: [{name: wheel, image: "registry.example.org/wheel:1"}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: shelf}
spec:
  serviceName: shelf
  replicas: 2
  podManagementPolicy: Parallel
  ordinals: {start: 1}
  updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1}}
  persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Retain}
  selector: {matchLabels: {app: shelf}}
  template:
    metadata: {labels: {app: shelf}}
    spec:
      containers:
        - name: shelf
          image: registry.example.org/shelf:1
          volumeMounts: [{name: data, mountPath: /data}]
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], storageClassName: fast, resources: {requests: {storage: 5Gi}}}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: thermometer}
spec:
  minReadySeconds: 2
  updateStrategy: {type: RollingUpdate, rollingUpdate: {maxUnavailable: 10%, maxSurge: 0}}
  selector: {matchLabels: {app: thermometer}}
  template:
    metadata: {labels: {app: thermometer}}
    spec:
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      containers:
        - name: thermometer
          image: registry.example.org/thermometer:1
          ports: [{containerPort: 7300, hostPort: 7300}]
          securityContext: {privileged: true}
          volumeMounts: [{name: sensors, mountPath: /sensors, mountPropagation: Bidirectional}]
      volumes: [{name: sensors, hostPath: {path: /sys/class/thermal}}]
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: brush}
spec:
  replicas: 2
  selector: {matchLabels: {app: brush}}
  template:
    metadata: {labels: {app: brush}}
    spec: {containers: [{name: brush, image: "registry.example.org/brush:1"}]}
---
apiVersion: v1
kind: ReplicationController
metadata: {name: sponge}
spec:
  replicas: 2
  selector: {app: sponge}
  template:
    metadata: {labels: {app: sponge}}
    spec: {containers: [{name: sponge, image: "registry.example.org/sponge:1"}]}
---
apiVersion: batch/v1
kind: Job
metadata: {name: bisque}
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 2
  backoffLimitPerIndex: 1
  maxFailedIndexes: 2
  activeDeadlineSeconds: 3600
  ttlSecondsAfterFinished: 60
  podReplacementPolicy: Failed
  podFailurePolicy:
    rules:
      - {action: FailJob, onExitCodes: {containerName: bisque, operator: In, values: [3, 42]}}
      - {action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}
  successPolicy: {rules: [{succeededIndexes: 0-2, succeededCount: 2}]}
  template:
    spec:
      restartPolicy: Never
      containers: [{name: bisque, image: "registry.example.org/kiln:2"}]
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: sweep}
spec:
  schedule: "*/15 2-6 * JAN-NOV mon,fri"
  timeZone: Europe/Oslo
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 120
  successfulJobsHistoryLimit: 2
  failedJobsHistoryLimit: 1
  jobTemplate:
    metadata: {labels: {app: sweep}}
    spec:
      backoffLimit: 2
      template:
        spec:
          restartPolicy: OnFailure
          containers: [{name: sweep, image: "registry.example.org/broom:1", args: [--all]}]
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: wheel}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: wheel}
  minReplicas: 2
  maxReplicas: 8
  metrics:
    - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 70}}}
    - type: ContainerResource
      containerResource: {name: memory, container: wheel, target: {type: AverageValue, averageValue: 100Mi}}
    - {type: Pods, pods: {metric: {name: turns}, target: {type: AverageValue, averageValue: "30"}}}
    - type: Object
      object:
        describedObject: {apiVersion: networking.k8s.io/v1, kind: Ingress, name: shop}
        metric: {name: requests}
        target: {type: Value, value: 2k}
    - type: External
      external: {metric: {name: orders, selector: {matchLabels: {queue: mugs}}}, target: {type: Value, value: "10"}}
  behavior:
    scaleDown:
      stabilizationWindowSeconds: 120
      selectPolicy: Min
      policies: [{type: Percent, value: 10, periodSeconds: 60}, {type: Pods, value: 1, periodSeconds: 60}]
---
apiVersion: autoscaling/v1
kind: HorizontalPodAutoscaler
metadata: {name: brush}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: ReplicaSet, name: brush}
  minReplicas: 1
  maxReplicas: 3
  targetCPUUtilizationPercentage: 80
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: wheel}
spec:
  minAvailable: 50%
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector: {matchLabels: {app: wheel}}
