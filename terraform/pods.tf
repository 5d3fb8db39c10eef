# The server refuses a Pod whose ServiceAccount or PriorityClass does not exist yet, so bare Pods wait for main.
# A Pod that is in the cluster when the module first sees it stays in main, where the state may already have it.

data "kubernetes_resources" "pod" {
  for_each = {
    for key, kind in module.input.kinds : key => local.groups.main[key].manifest.metadata if kind == "Pod"
  }
  api_version    = "v1"
  kind           = "Pod"
  namespace      = each.value.namespace
  field_selector = "metadata.name=${each.value.name}"
}

resource "terraform_data" "pod_at_first" {
  for_each = toset([for key, kind in module.input.kinds : key if kind == "Pod"])
  input = {
    is_new = length(data.kubernetes_resources.pod[each.key].objects) == 0
    spec   = sha256(module.input.immutable[each.key])
  }

  lifecycle {
    ignore_changes = [input]
  }
}

locals {
  late_pods = toset([for key, pod in terraform_data.pod_at_first : key if pod.input.is_new])

  # Nor can such a Pod take the token volume that yamlsplit writes out, until a change replaces it.
  older_pods = {
    for key, pod in terraform_data.pod_at_first : key => module.input.plain[key]
    if !pod.input.is_new && pod.input.spec == sha256(module.input.immutable[key])
  }
}

resource "kubernetes_manifest" "pods" {
  for_each        = local.late_pods
  manifest        = local.groups.main[each.key].manifest
  computed_fields = local.computed_fields[each.key]
  depends_on      = [kubernetes_manifest.main]

  field_manager {
    force_conflicts = local.forced[each.key]
  }
  lifecycle {
    replace_triggered_by = [terraform_data.immutable[each.key]]
  }
}
