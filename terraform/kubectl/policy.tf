# When and how each object is applied.

locals {
  entries = merge(values(module.input.groups)...)
  kinds   = module.input.kinds

  stage_of_kind = merge(
    # What a Pod needs in order to be admitted and to start.
    { for kind in [
      "ConfigMap", "LimitRange", "ResourceQuota", "Secret", "ServiceAccount",
      "ClusterRole.rbac.authorization.k8s.io", "Role.rbac.authorization.k8s.io", "NetworkPolicy.networking.k8s.io",
      "PriorityClass.scheduling.k8s.io", "RuntimeClass.node.k8s.io", "StorageClass.storage.k8s.io",
    ] : kind => "config" },
    # What can block other requests until its own Pods run.
    { for kind in [
      "APIService.apiregistration.k8s.io",
      "MutatingWebhookConfiguration.admissionregistration.k8s.io",
      "ValidatingWebhookConfiguration.admissionregistration.k8s.io",
    ] : kind => "webhooks" },
  )

  stage_of_key = merge(
    { for key, kind in local.kinds : key => lookup(local.stage_of_kind, kind, "main") },
    { for key in keys(module.input.groups.first) : key => "first" },
    { for key in keys(module.input.groups.custom) : key => "custom" },
    # Kubernetes deletes a token whose ServiceAccount does not exist yet.
    {
      for key, entry in module.input.groups.secrets : key => "main"
      if try(entry.manifest.type, "") == "kubernetes.io/service-account-token"
    },
  )

  stages = {
    for name in ["first", "config", "main", "webhooks", "custom"] :
    name => toset([for key, stage in local.stage_of_key : key if stage == name])
  }

  # Client-side apply gives kubectl's result, and removes a field whoever else has set it. But it copies the object
  # into an annotation, which holds 256 KiB, and its errors print the values.
  server_side = {
    for key, kind in local.kinds : key => (
      contains(["Secret", "CustomResourceDefinition.apiextensions.k8s.io"], kind) ||
      length(base64encode(local.texts[key])) * 3 / 4 > 240 * 1024
    )
  }

  # What the plan must not show of an object that holds a sensitive value.
  content_fields = {
    for key, object in module.input.plain :
    key => concat(["metadata.annotations"], [for field in keys(object) : field if !contains(local.identity, field)])
  }
  identity      = ["apiVersion", "kind", "metadata"]
  hidden_fields = { for key, text in local.filled.texts : key => issensitive(text) ? local.content_fields[key] : null }

  # The provider writes an index as "a.0.b".
  ignore_fields = {
    for key, entry in local.entries : key => [
      for path in concat(try(entry.ignore_fields, []), module.input.ignore_fields[key]) :
      replace(path, "/\\[\"?([^\\]\"]*)\"?\\]/", ".$1")
    ]
  }

  system_namespaces = ["default", "kube-node-lease", "kube-public", "kube-system"]
  never_deleted = {
    for key, object in module.input.plain : key => (
      module.input.custom[key] ||
      local.kinds[key] == "Namespace" && contains(local.system_namespaces, object.metadata.name)
    )
  }
}
