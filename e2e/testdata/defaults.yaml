# Objects that leave to the server every default in internal/terraform/defaults.yaml.
apiVersion: apps/v1
kind: Deployment
metadata: {name: containers}
spec:
  selector: {matchLabels: {app: containers}}
  template:
    metadata: {labels: {app: containers}}
    spec:
      serviceAccount: old
      initContainers:
        - {name: a, image: app}
        - {name: b, image: "app:latest"}
        - {name: c, image: "registry.example.org:5000/app"}
        - {name: d, image: "app@sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"}
        - {name: e, image: "app:latest@sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"}
        - {name: f, image: IMAGE}
      containers:
        - name: app
          image: "example.org/app:1"
          ports: [{containerPort: 80}]
          livenessProbe: {httpGet: {port: 80}}
          readinessProbe: {grpc: {port: 80}}
          startupProbe: {exec: {command: ["true"]}}
          lifecycle: {preStop: {httpGet: {port: 80, httpHeaders: [{name: A}]}}}
          env:
            - {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
            - {name: CPU, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: volumes}
spec:
  selector: {matchLabels: {app: volumes}}
  template:
    metadata: {labels: {app: volumes}}
    spec:
      hostNetwork: true
      containers: [{name: app, image: "app:1", ports: [{containerPort: 80}]}]
      volumes:
        - {name: a}
        - {name: b, configMap: {name: b}}
        - {name: c, secret: {secretName: c}}
        - {name: d, downwardAPI: {items: [{path: d, fieldRef: {fieldPath: metadata.name}}]}}
        - {name: e, projected: {sources: [{serviceAccountToken: {path: e}}]}}
        - {name: f, hostPath: {path: /f}}
        - {name: g, iscsi: {targetPortal: "example.org:3260", iqn: "iqn.2001-04.org.example:g"}}
        - {name: h, rbd: {monitors: ["example.org:6789"], image: h}}
        - {name: i, azureDisk: {diskName: i, diskURI: "https://example.org/i"}}
        - {name: j, scaleIO: {gateway: "https://example.org", system: j, volumeName: j, secretRef: {name: j}}}
        - name: k
          ephemeral:
            volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: rolling}
spec:
  updateStrategy: {type: RollingUpdate}
  selector: {matchLabels: {app: rolling}}
  template: {metadata: {labels: {app: rolling}}, spec: {containers: [{name: app, image: "app:1"}]}}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: failure-policy}
spec:
  schedule: "0 0 1 1 *"
  jobTemplate:
    spec:
      podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget}]}]}
      template: {spec: {restartPolicy: Never, containers: [{name: app, image: "app:1"}]}}
---
apiVersion: v1
kind: Service
metadata: {name: external-address}
spec: {externalIPs: [192.0.2.1], sessionAffinityConfig: {clientIP: {timeoutSeconds: 5}}, ports: [{port: 80}]}
---
apiVersion: v1
kind: Endpoints
metadata: {name: by-hand}
subsets: [{addresses: [{ip: 192.0.2.1}], ports: [{port: 80}]}]
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: by-hand}
addressType: IPv4
endpoints: [{addresses: [192.0.2.1]}]
ports: [{port: 80}]
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata: {name: parameters}
spec: {controller: example.org/ingress, parameters: {apiGroup: example.org, kind: Settings, name: all}}
---
apiVersion: v1
kind: LimitRange
metadata: {name: partial}
spec: {limits: [{type: Container, max: {cpu: "2"}, min: {memory: 1Mi}, default: {ephemeral-storage: 1Gi}}]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: gadgets}
webhooks:
  - name: gadgets.example.org
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig: {service: {namespace: default, name: hook}}
    rules: [{apiGroups: [example.org], apiVersions: [v1], operations: [CREATE], resources: [gadgets]}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: gadgets}
webhooks:
  - name: gadgets.example.org
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig: {service: {namespace: default, name: hook}}
    rules: [{apiGroups: [example.org], apiVersions: [v1], operations: [CREATE], resources: [gadgets]}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: gadgets}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [example.org], apiVersions: [v1], operations: [CREATE], resources: [gadgets]}]
  validations: [{expression: "true"}]
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
metadata: {name: queued}
spec: {type: Limited, limited: {limitResponse: {type: Queue, queuing: {}}}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gadgets.example.org}
spec:
  group: example.org
  scope: Namespaced
  names: {kind: Gadget, plural: gadgets}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
  conversion:
    strategy: Webhook
    webhook: {conversionReviewVersions: [v1], clientConfig: {service: {namespace: default, name: hook}}}
