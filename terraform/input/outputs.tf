output "groups" {
  description = "The file that `yamlsplit to-json --format terraform` writes."
  value       = local.groups
}

output "plain" {
  description = "By key: the object without what only kubernetes_manifest needs."
  value       = local.plain
}

output "kinds" {
  description = "By key: \"Kind.group\"."
  value       = local.kinds
}

output "custom" {
  description = "By key: whether the object is a custom resource."
  value       = { for key, group in local.api_groups : key => !contains(local.built_in_groups, group) }
}

output "ignore_fields" {
  description = "By key: the paths that the user leaves to others."
  value = {
    for key, kind in local.kinds :
    key => distinct(flatten([for name in ["*", kind, key] : lookup(var.ignore_fields, name, [])]))
  }
}

output "secret_data" {
  description = "By a Secret's key: its data in base64, with the kept values in place."
  value       = local.secret_data
}

output "immutable" {
  description = "By key: text that changes when the object has to be replaced."
  value       = local.immutable

  precondition {
    condition     = length(local.claims_at_risk) == 0
    error_message = <<-END
      A field that cannot be updated has changed in ${join(", ", local.claims_at_risk)}, and replacing it would delete
      its claims. First apply "persistentVolumeClaimRetentionPolicy: {whenDeleted: Retain}" without that change.
    END
  }
}
