# The resources' names are part of users' state addresses, so they must never change.

module "input" {
  source        = "../input"
  file          = var.file
  path          = var.path
  yaml          = var.yaml
  namespace     = var.namespace
  flags         = var.flags
  program       = var.program
  ignore_fields = var.ignore_fields
  keep_secrets  = var.keep_secrets
}

# The objects are applied in this order, with the wait for rollouts between webhooks and custom. `wait` here is for
# deletions, so that a replacement does not meet the old object. `config` goes without it, because it would wait for
# ever on what the cluster puts back at once, such as the default ServiceAccount.

resource "kubectl_manifest" "first" {
  for_each          = local.stages.first
  yaml_body         = local.bodies[each.key]
  server_side_apply = local.server_side[each.key]
  force_conflicts   = var.force_conflicts
  ignore_fields     = local.ignore_fields[each.key]
  sensitive_fields  = local.hidden_fields[each.key]
  apply_only        = local.never_deleted[each.key]
  wait_for_rollout  = false
  wait              = true
  delete_cascade    = "Background"
  depends_on        = [var.after]
}

resource "kubectl_manifest" "config" {
  for_each          = local.stages.config
  yaml_body         = local.bodies[each.key]
  server_side_apply = local.server_side[each.key]
  force_conflicts   = var.force_conflicts
  ignore_fields     = local.ignore_fields[each.key]
  sensitive_fields  = local.hidden_fields[each.key]
  apply_only        = local.never_deleted[each.key]
  wait_for_rollout  = false
  depends_on        = [kubectl_manifest.first]

  lifecycle {
    replace_triggered_by = [terraform_data.immutable[each.key]]
  }
}

resource "kubectl_manifest" "main" {
  for_each          = local.stages.main
  yaml_body         = local.bodies[each.key]
  server_side_apply = local.server_side[each.key]
  force_conflicts   = var.force_conflicts
  ignore_fields     = local.ignore_fields[each.key]
  sensitive_fields  = local.hidden_fields[each.key]
  apply_only        = local.never_deleted[each.key]
  wait_for_rollout  = false
  wait              = true
  delete_cascade    = "Background"
  depends_on        = [kubectl_manifest.config]

  lifecycle {
    replace_triggered_by = [terraform_data.immutable[each.key]]
  }
}

resource "kubectl_manifest" "webhooks" {
  for_each          = local.stages.webhooks
  yaml_body         = local.bodies[each.key]
  server_side_apply = local.server_side[each.key]
  force_conflicts   = var.force_conflicts
  ignore_fields     = local.ignore_fields[each.key]
  sensitive_fields  = local.hidden_fields[each.key]
  apply_only        = local.never_deleted[each.key]
  wait_for_rollout  = false
  depends_on        = [kubectl_manifest.main]
}

resource "kubectl_manifest" "custom" {
  for_each          = local.stages.custom
  yaml_body         = local.bodies[each.key]
  server_side_apply = local.server_side[each.key]
  force_conflicts   = var.force_conflicts
  ignore_fields     = local.ignore_fields[each.key]
  sensitive_fields  = local.hidden_fields[each.key]
  apply_only        = local.never_deleted[each.key]
  wait_for_rollout  = false
  wait              = true
  delete_cascade    = "Background"
  depends_on        = [kubectl_manifest.rollout]
}

resource "terraform_data" "immutable" {
  for_each         = setunion(local.stages.config, local.stages.main)
  triggers_replace = local.immutable_digests[each.key]
}

# The provider replaces an object whose apiVersion changes, and a custom resource may stand for a database. So the
# resources above never delete one. This resource does, when the key leaves the input, and it ignores every change.
resource "kubectl_manifest" "deleter" {
  for_each          = toset([for key, is_custom in module.input.custom : key if is_custom])
  yaml_body         = local.bodies[each.key]
  server_side_apply = local.server_side[each.key]
  force_conflicts   = var.force_conflicts
  sensitive_fields  = local.content_fields[each.key] # the plan shows them once, above
  wait_for_rollout  = false
  wait              = true
  delete_cascade    = "Background"
  depends_on        = [kubectl_manifest.custom]

  lifecycle {
    ignore_changes = all
  }
}
