# The module of yamlsplit 0.1.0, less the parts that run yamlsplit. That release wrote manifests.json from input.yaml.

variable "file" {
  type = string
}

locals {
  groups = jsondecode(file(var.file))

  secrets = { for key, entry in local.groups.secrets : key => entry.manifest }
  # Kubernetes deletes a token whose ServiceAccount does not exist yet, so tokens wait for main.
  tokens = toset([for key, secret in local.secrets : key if try(secret.type, "") == "kubernetes.io/service-account-token"])
}

resource "kubernetes_manifest" "first" {
  for_each        = local.groups.first
  manifest        = each.value.manifest
  computed_fields = each.value.computed_fields
}

# kubernetes_manifest would print a Secret's data in every plan.
resource "kubernetes_secret_v1" "secrets" {
  for_each = setsubtract(keys(local.secrets), local.tokens)
  metadata {
    name        = local.secrets[each.key].metadata.name
    namespace   = local.secrets[each.key].metadata.namespace
    labels      = try(local.secrets[each.key].metadata.labels, {})
    annotations = try(local.secrets[each.key].metadata.annotations, {})
  }
  type        = try(local.secrets[each.key].type, "Opaque")
  immutable   = try(local.secrets[each.key].immutable, null)
  binary_data = sensitive(try(local.secrets[each.key].data, {}))
  depends_on  = [kubernetes_manifest.first]
}

resource "kubernetes_manifest" "main" {
  for_each        = local.groups.main
  manifest        = each.value.manifest
  computed_fields = each.value.computed_fields
  depends_on      = [kubernetes_manifest.first, kubernetes_secret_v1.secrets]
}

resource "kubernetes_secret_v1" "tokens" {
  for_each = local.tokens
  metadata {
    name        = local.secrets[each.key].metadata.name
    namespace   = local.secrets[each.key].metadata.namespace
    labels      = try(local.secrets[each.key].metadata.labels, {})
    annotations = try(local.secrets[each.key].metadata.annotations, {})
  }
  type                           = local.secrets[each.key].type
  immutable                      = try(local.secrets[each.key].immutable, null)
  binary_data                    = sensitive(try(local.secrets[each.key].data, {}))
  wait_for_service_account_token = false
  depends_on                     = [kubernetes_manifest.main]
}

resource "kubernetes_manifest" "custom" {
  for_each        = local.groups.custom
  manifest        = each.value.manifest
  computed_fields = each.value.computed_fields
  depends_on      = [kubernetes_manifest.first, kubernetes_secret_v1.secrets, kubernetes_manifest.main]
}
