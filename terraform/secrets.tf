# kubernetes_manifest would print a Secret's data in every plan.

locals {
  secrets = { for key, entry in local.groups.secrets : key => entry.manifest }
  # Kubernetes deletes a token whose ServiceAccount does not exist yet, so tokens wait for main.
  tokens = toset([
    for key, secret in local.secrets : key if try(secret.type, "") == "kubernetes.io/service-account-token"
  ])
}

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
  binary_data = sensitive(module.input.secret_data[each.key])
  depends_on  = [kubernetes_manifest.first]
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
  binary_data                    = sensitive(module.input.secret_data[each.key])
  wait_for_service_account_token = false
  depends_on                     = [kubernetes_manifest.main]
}
