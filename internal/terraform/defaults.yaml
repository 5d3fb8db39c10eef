# The API server's defaults, by type. The rules of a type run in order, and only add what is missing:
#
#   set:  these values, at any depth
#   copy: TO: FROM, between two fields
#   when: only if each field has one of these values, where "" stands for none
#   has:  only if there is this field
#
# A constant in a part that every object of the kind has, such as revisionHistoryLimit, is left out. It cannot go
# stale, and writing it would take the field from whoever else sets it. TestDefaultsAgreeWithTheServer holds the
# table to the server.

core.v1.Container:
  - set: {terminationMessagePath: /dev/termination-log, terminationMessagePolicy: File}
core.v1.ContainerPort:
  - set: {protocol: TCP}
core.v1.Probe:
  - set: {timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1, failureThreshold: 3}
core.v1.HTTPGetAction:
  - set: {path: /, scheme: HTTP}
core.v1.HTTPHeader: &empty
  - set: {value: ""}
core.v1.Sysctl: *empty
core.v1.GRPCAction:
  - set: {service: ""}
core.v1.ObjectFieldSelector:
  - set: {apiVersion: v1}
core.v1.ResourceFieldSelector:
  - set: {divisor: "0"}
core.v1.FileKeySelector:
  - set: {optional: false}

core.v1.ConfigMapVolumeSource: &files
  - set: {defaultMode: 420}
core.v1.SecretVolumeSource: *files
core.v1.DownwardAPIVolumeSource: *files
core.v1.ProjectedVolumeSource: *files
core.v1.ServiceAccountTokenProjection:
  - set: {expirationSeconds: 3600}
core.v1.HostPathVolumeSource:
  - set: {type: ""}
core.v1.ISCSIVolumeSource:
  - set: {iscsiInterface: default, lun: 0}
core.v1.RBDVolumeSource:
  - set: {pool: rbd, user: admin, keyring: /etc/ceph/keyring}
core.v1.AzureDiskVolumeSource:
  - set: {cachingMode: ReadWrite, fsType: ext4, readOnly: false, kind: Shared}
core.v1.ScaleIOVolumeSource:
  - set: {storageMode: ThinProvisioned, fsType: xfs}
core.v1.PersistentVolumeClaimTemplate:
  - set: {spec: {volumeMode: Filesystem}}

core.v1.ServiceSpec:
  - when: {type: [NodePort, LoadBalancer]}
    set: {externalTrafficPolicy: Cluster}
  - when: {type: [ClusterIP, ""]}
    has: externalIPs
    set: {externalTrafficPolicy: Cluster}
  - when: {type: [LoadBalancer]}
    set: {allocateLoadBalancerNodePorts: true}
  - when: {sessionAffinity: [ClientIP]}
    set: {sessionAffinityConfig: {clientIP: {timeoutSeconds: 10800}}}
core.v1.ServicePort:
  - set: {protocol: TCP}
    copy: {targetPort: port}
core.v1.EndpointPort:
  - set: {protocol: TCP}
discovery.v1.EndpointPort:
  - set: {name: "", protocol: TCP}
networking.v1.NetworkPolicyPort:
  - set: {protocol: TCP}
networking.v1.NetworkPolicySpec:
  - has: egress
    set: {policyTypes: [Ingress, Egress]}
  - set: {policyTypes: [Ingress]}
networking.v1.IngressClassParametersReference:
  - set: {scope: Cluster}

core.v1.LimitRangeItem:
  - when: {type: [Container]}
    copy: {default: max, defaultRequest: default}
  - when: {type: [Container]}
    copy: {defaultRequest: min}

apps.v1.DeploymentSpec:
  - set: {strategy: {type: RollingUpdate}}
apps.v1.DeploymentStrategy:
  - when: {type: [RollingUpdate]}
    set: {rollingUpdate: {maxUnavailable: 25%, maxSurge: 25%}}
apps.v1.DaemonSetSpec:
  - set: {updateStrategy: {type: RollingUpdate}}
apps.v1.DaemonSetUpdateStrategy:
  - when: {type: [RollingUpdate]}
    set: {rollingUpdate: {maxUnavailable: 1, maxSurge: 0}}
apps.v1.StatefulSetSpec:
  - set: {updateStrategy: {}}
apps.v1.StatefulSetUpdateStrategy:
  - when: {type: [""]}
    set: {type: RollingUpdate, rollingUpdate: {}}
  - when: {type: [RollingUpdate]}
    has: rollingUpdate
    set: {rollingUpdate: {partition: 0}}
batch.v1.PodFailurePolicyOnPodConditionsPattern:
  - set: {status: "True"}

autoscaling.v2.HorizontalPodAutoscalerSpec:
  - set:
      metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 80}}}]
autoscaling.v2.HorizontalPodAutoscalerBehavior:
  - set:
      scaleUp:
        stabilizationWindowSeconds: 0
        selectPolicy: Max
        policies: [{type: Pods, value: 4, periodSeconds: 15}, {type: Percent, value: 100, periodSeconds: 15}]
      scaleDown:
        selectPolicy: Max
        policies: [{type: Percent, value: 100, periodSeconds: 15}]

rbac.v1.Subject:
  - when: {kind: [User, Group]}
    set: {apiGroup: rbac.authorization.k8s.io}

admissionregistration.v1.ValidatingWebhook:
  - &webhook
    set: {failurePolicy: Fail, matchPolicy: Equivalent, timeoutSeconds: 10}
admissionregistration.v1.MutatingWebhook:
  - *webhook
  - set: {reinvocationPolicy: Never}
admissionregistration.v1.RuleWithOperations: &rule
  - set: {scope: "*"}
admissionregistration.v1.NamedRuleWithOperations: *rule
admissionregistration.v1.MatchResources:
  - set: {matchPolicy: Equivalent}
admissionregistration.v1.ServiceReference: &service
  - set: {port: 443}
apiextensions.v1.ServiceReference: *service
apiregistration.v1.ServiceReference: *service

flowcontrol.v1.ExemptPriorityLevelConfiguration:
  - set: {nominalConcurrencyShares: 0, lendablePercent: 0}
flowcontrol.v1.LimitedPriorityLevelConfiguration:
  - set: {nominalConcurrencyShares: 30, lendablePercent: 0}
flowcontrol.v1.QueuingConfiguration:
  - set: {queues: 64, handSize: 8, queueLengthLimit: 50}
