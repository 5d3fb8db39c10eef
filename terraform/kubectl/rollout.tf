# Waiting is a resource of its own, which applies the same text again and never deletes. So every workload and webhook
# exists before the wait begins, and a rollout that times out does not taint the workload.
#
# The provider's wait_for_rollout waits for a change of status, and in 2.1.3 it times out if none comes, as when an
# object is adopted. wait_for matches a pattern against the status, which it prints as "map[a:1 b:2]" with sorted keys.

locals {
  specs = {
    for key, kind in local.kinds : key => module.input.plain[key].spec
    if var.wait && contains(["Deployment.apps", "StatefulSet.apps", "DaemonSet.apps"], kind)
  }

  replicas = {
    for key, spec in local.specs :
    key => contains(local.ignore_fields[key], "spec.replicas") ? "[1-9]\\d*" : tostring(try(spec.replicas, 1))
  }
  # With OnDelete or a partition, some Pods stay as they are.
  updates_all = {
    for key, spec in local.specs : key => (
      try(spec.updateStrategy.type, "") != "OnDelete" && try(spec.updateStrategy.rollingUpdate.partition, 0) == 0
    )
  }

  # A pattern cannot say that two numbers are equal, but it can say so of their last digits.
  all_nodes_updated = join("|", [for digit in range(10) : "${digit} numberAvailable.*${digit}\\]"])

  rolled_out = {
    for key, spec in local.specs : key => {
      "Deployment.apps" = ["NewReplicaSetAvailable|DeploymentPaused"]
      "StatefulSet.apps" = compact([
        "availableReplicas:${local.replicas[key]} ",
        local.updates_all[key] && local.replicas[key] != "0" ? "updatedReplicas:${local.replicas[key]}\\]" : "",
      ])
      "DaemonSet.apps" = compact([
        "numberReady:\\d+ observedGeneration", # with no numberUnavailable between them
        local.updates_all[key] ? "desiredNumberScheduled:0 |${local.all_nodes_updated}" : "",
      ])
    }[local.kinds[key]]
  }
}

resource "kubectl_manifest" "rollout" {
  for_each          = local.rolled_out
  yaml_body         = local.bodies[each.key]
  server_side_apply = local.server_side[each.key]
  force_conflicts   = var.force_conflicts
  ignore_fields     = local.ignore_fields[each.key]
  sensitive_fields  = local.content_fields[each.key] # the plan shows them once, in main
  apply_only        = true
  wait_for_rollout  = false
  depends_on        = [kubectl_manifest.webhooks]

  wait_for {
    dynamic "field" {
      for_each = each.value
      content {
        key        = "status"
        value      = field.value
        value_type = "regex"
      }
    }
  }
}
