# Remembers the first value of each Secret key in keep_secrets.
resource "terraform_data" "kept" {
  for_each = merge([
    for key, names in var.keep_secrets : { for name in names : "${key} ${name}" => { key = key, name = name } }
  ]...)
  # Not in `input`, which a plan would print again as `output`.
  triggers_replace = sensitive(try(local.plain[each.value.key].data[each.value.name], null))

  lifecycle {
    ignore_changes = [triggers_replace]
    precondition {
      condition     = can(local.groups.secrets[each.value.key].manifest.data[each.value.name])
      error_message = "keep_secrets names \"${each.value.name}\" in ${each.value.key}, which the input does not have."
    }
  }
}

locals {
  secret_data = {
    for key, entry in local.groups.secrets : key => {
      for name, value in try(entry.manifest.data, {}) : name => (
        contains(lookup(var.keep_secrets, key, []), name)
        ? nonsensitive(terraform_data.kept["${key} ${name}"].triggers_replace)
        : value
      )
    }
  }
}
