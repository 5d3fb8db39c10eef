# A StatefulSet with "whenDeleted: Delete" takes its claims with it, so it must not be replaced. It is the policy in
# the cluster that counts, and a configuration cannot read the last run's values. So it records when each last changed.

locals {
  deletes_claims = {
    for key, object in local.plain :
    key => try(object.spec.persistentVolumeClaimRetentionPolicy.whenDeleted == "Delete", false)
    if local.kinds[key] == "StatefulSet.apps"
  }
}

resource "terraform_data" "last_change" {
  for_each = merge([
    for key, policy in local.deletes_claims : {
      "${key} name"      = key
      "${key} policy"    = tostring(policy)
      "${key} immutable" = sha256(local.immutable[key])
    }
  ]...)
  triggers_replace = each.value
  input            = plantimestamp()

  lifecycle {
    ignore_changes = [input]
  }
}

locals {
  changes_now = { for name, change in terraform_data.last_change : name => change.input == plantimestamp() }

  claims_at_risk = [
    for key, policy in local.deletes_claims : key
    if local.changes_now["${key} immutable"] && !local.changes_now["${key} name"] &&
    policy != local.changes_now["${key} policy"] # the old policy was Delete
  ]
}
