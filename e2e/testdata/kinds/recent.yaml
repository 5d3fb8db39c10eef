# Fields and values that Kubernetes 1.29 lacks, or has behind a feature gate.
apiVersion: v1
kind: Pod
metadata: {name: recent, namespace: default}
spec:
  hostnameOverride: recent.example.org
  hostUsers: false
  dnsConfig: {searches: [_tcp.example.org, .]}
  resources: {limits: {cpu: "2", memory: 1Gi}}
  securityContext:
    appArmorProfile: {type: RuntimeDefault}
    supplementalGroupsPolicy: Strict
    seLinuxChangePolicy: MountOption
  initContainers:
    - {name: settings, image: a, restartPolicy: OnFailure, volumeMounts: [{name: data, mountPath: /data}]}
  containers:
    - name: web
      image: a
      restartPolicy: Never
      restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [42]}}]
      resizePolicy: [{resourceName: memory, restartPolicy: RestartContainer}]
      lifecycle: {preStop: {sleep: {seconds: 0}}}
      env:
        - {name: "Logging:Level", value: debug}
        - {name: MODE, valueFrom: {fileKeyRef: {volumeName: data, path: a.env, key: MODE}}}
      volumeMounts: [{name: model, mountPath: /model, readOnly: true, recursiveReadOnly: IfPossible}]
  volumes:
    - {name: data, emptyDir: {}}
    - {name: model, image: {reference: example.org/model:1, pullPolicy: Always}}
    - name: identity
      projected:
        sources:
          - clusterTrustBundle: {signerName: example.org/ca, labelSelector: {}, path: ca.pem}
          - podCertificate:
              signerName: example.org/ca
              keyType: ED25519
              maxExpirationSeconds: 7200
              credentialBundlePath: pod.pem
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: recent, namespace: default}
spec:
  selector: {matchLabels: {app: recent}}
  updateStrategy: {type: RollingUpdate, rollingUpdate: {maxUnavailable: 2}}
  template:
    metadata: {labels: {app: recent}}
    spec: {containers: [{name: a, image: a}]}
---
apiVersion: v1
kind: Service
metadata: {name: 3d-recent, namespace: default}
spec:
  trafficDistribution: PreferSameNode
  ports: [{port: 80}]
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: recent, namespace: default}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: StatefulSet, name: recent}
  minReplicas: 0
  maxReplicas: 3
  behavior: {scaleUp: {tolerance: 50m}}
  metrics: [{type: External, external: {metric: {name: queue}, target: {type: Value, value: "30"}}}]
---
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: {name: recent.example.org}
spec: {nodeAllocatableUpdatePeriodSeconds: 60}
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: recent}
spec:
  driver: gpu.example.org
  pool: {name: a, resourceSliceCount: 1}
  perDeviceNodeSelection: true
  devices:
    - name: a
      nodeName: a
      allowMultipleAllocations: true
      capacity: {memory: {value: 8Gi, requestPolicy: {default: 1Gi, validValues: [1Gi, 2Gi]}}}
      taints: [{key: example.org/hot, effect: NoSchedule}]
      bindingConditions: [Attached]
      bindingFailureConditions: [Failed]
