# These stop a plan in which the provider would lose something.

resource "terraform_data" "exact" {
  for_each = { for key, entry in local.entries : key => entry.inexact if can(entry.inexact) }

  lifecycle {
    precondition {
      condition     = contains(var.allow_inexact, each.key)
      error_message = <<-END
        This module cannot apply ${each.key} as it is written: ${each.value}.
        The yamlsplit provider can. To accept the difference, add the key to allow_inexact.
      END
    }
  }
}

locals {
  custom_identities = merge([
    for group in ["main", "custom"] : {
      for key, entry in local.groups[group] : key => "${entry.manifest.apiVersion} in kubernetes_manifest.${group}"
      if module.input.custom[key]
    }
  ]...)
}

# A custom resource may stand for a database. It would be deleted if its apiVersion changed, or if it changed groups
# because its CRD joined or left the input.
resource "terraform_data" "custom" {
  for_each = local.custom_identities
  input    = each.value

  lifecycle {
    ignore_changes = [input]
    postcondition {
      condition     = self.input == each.value
      error_message = <<-END
        ${each.key} was ${self.input} and is now ${each.value}, so Terraform would delete it and create it again.
        To accept that, run `terraform state rm` on this module's terraform_data.custom["${each.key}"].
        To keep the object, remove its kubernetes_manifest from the state too, and import it.
      END
    }
  }
}
