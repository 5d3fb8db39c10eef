locals {
  # The fields that the server will not update, so that a change must replace the object. Kinds that hold data are
  # missing on purpose. Users' state has a digest of these fields: adding one replaces every object that sets it.
  immutable_fields = {
    "ClusterRoleBinding.rbac.authorization.k8s.io" = ["roleRef.kind", "roleRef.name"]
    "CSIDriver.storage.k8s.io"                     = ["spec.attachRequired", "spec.volumeLifecycleModes"]
    "DaemonSet.apps"                               = ["spec.selector"]
    "Deployment.apps"                              = ["spec.selector"]
    "EndpointSlice.discovery.k8s.io"               = ["addressType"]
    "IngressClass.networking.k8s.io"               = ["spec.controller"]
    "Pod"                                          = ["spec"]
    "PriorityClass.scheduling.k8s.io"              = ["value", "preemptionPolicy"]
    "ReplicaSet.apps"                              = ["spec.selector"]
    "ResourceClaimTemplate.resource.k8s.io"        = ["spec"]
    "ResourceQuota"                                = ["spec.scopes"]
    "RoleBinding.rbac.authorization.k8s.io"        = ["roleRef.kind", "roleRef.name"]
    "RuntimeClass.node.k8s.io"                     = ["handler"]
    "Service"                                      = ["spec.clusterIP", "spec.loadBalancerClass"]
    "StatefulSet.apps"                             = ["spec.selector", "spec.serviceName", "spec.podManagementPolicy"]
    "StorageClass.storage.k8s.io"                  = ["provisioner", "parameters", "reclaimPolicy", "volumeBindingMode"]
    "VolumeAttributesClass.storage.k8s.io"         = ["driverName", "parameters"]

    "Job.batch" = [
      "spec.template", "spec.selector", "spec.completions", "spec.completionMode", "spec.backoffLimitPerIndex",
      "spec.podFailurePolicy", "spec.successPolicy", "spec.managedBy",
    ]
  }

  # Writing out one of these defaults is no change.
  immutable_defaults = {
    "preemptionPolicy"          = "PreemptLowerPriority"
    "reclaimPolicy"             = "Delete"
    "spec.attachRequired"       = true
    "spec.completionMode"       = "NonIndexed"
    "spec.podManagementPolicy"  = "OrderedReady"
    "spec.volumeLifecycleModes" = ["Persistent"]
    "volumeBindingMode"         = "Immediate"
  }

  listed_values = {
    for key, object in local.plain : key => {
      for path in lookup(local.immutable_fields, local.kinds[key], []) : path => try(
        object[path], object[split(".", path)[0]][split(".", path)[1]], local.immutable_defaults[path], null
      )
    }
  }

  # What a list of fields cannot say.
  other_values = {
    for key, object in local.plain : key => lookup({
      "ConfigMap" = [for field in ["data", "binaryData"] : try(object[field], null) if try(object.immutable, false)]
      # Such a Service has no cluster IP.
      "Service" = try(object.spec.type == "ExternalName", false)
      "StatefulSet.apps" = try([
        for claim in object.spec.volumeClaimTemplates :
        [claim.metadata, merge({ volumeMode = "Filesystem" }, claim.spec)]
      ], [])
    }, local.kinds[key], null)
  }

  immutable = {
    for key, values in local.listed_values :
    key => jsonencode([{ for path, value in values : path => value if value != null }, local.other_values[key]])
  }
}
