# The resources' names are part of users' state addresses, so they must never change.

module "input" {
  source        = "./input"
  file          = var.file
  path          = var.path
  yaml          = var.yaml
  namespace     = var.namespace
  flags         = var.flags
  program       = var.program
  ignore_fields = var.ignore_fields
  keep_secrets  = var.keep_secrets
}

locals {
  groups  = module.input.groups
  entries = merge(values(local.groups)...)

  computed_fields = {
    for key, entry in local.entries : key => distinct(concat(entry.computed_fields, module.input.ignore_fields[key]))
  }
  # A field that a controller has taken over can be changed only by force.
  forced = { for key, entry in local.entries : key => var.force_conflicts || can(entry.ignore_fields) }
}

resource "kubernetes_manifest" "first" {
  for_each        = local.groups.first
  manifest        = each.value.manifest
  computed_fields = local.computed_fields[each.key]
  depends_on      = [var.after, terraform_data.exact]

  field_manager {
    force_conflicts = local.forced[each.key]
  }
}

resource "kubernetes_manifest" "main" {
  for_each        = { for key, entry in local.groups.main : key => entry if !contains(local.late_pods, key) }
  manifest        = try(local.older_pods[each.key], each.value.manifest)
  computed_fields = local.computed_fields[each.key]
  depends_on      = [kubernetes_manifest.first, kubernetes_secret_v1.secrets, terraform_data.custom]

  field_manager {
    force_conflicts = local.forced[each.key]
  }
  lifecycle {
    replace_triggered_by = [terraform_data.immutable[each.key]]
  }
}

resource "kubernetes_manifest" "custom" {
  for_each        = local.groups.custom
  manifest        = each.value.manifest
  computed_fields = local.computed_fields[each.key]
  depends_on      = [kubernetes_manifest.main]

  field_manager {
    force_conflicts = local.forced[each.key]
  }
}

resource "terraform_data" "immutable" {
  for_each         = toset(keys(local.groups.main))
  triggers_replace = sha256(module.input.immutable[each.key])
}
