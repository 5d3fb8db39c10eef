# Reads the input, and works out all that does not depend on the provider. Users' state addresses hold this module's name.

data "external" "yamlsplit" {
  count   = var.file == null ? 1 : 0
  program = concat([var.program, "to-json", "--format", "external"], var.flags)
  query = {
    path      = var.path
    yaml      = var.yaml
    namespace = var.namespace
    format    = "terraform"
  }
}

locals {
  # A local is decoded once. In for_each itself, the text would be decoded again for every object.
  groups = jsondecode(var.file != null ? file(var.file) : format(
    "{%s}", join(",", [for name, group in data.external.yamlsplit[0].result : "\"${name}\":${group}"])
  ))
  entries = merge(values(local.groups)...)

  # Each object without what only kubernetes_manifest needs.
  plain = { for key, entry in local.entries : key => try(jsondecode(entry.plain), entry.plain, entry.manifest) }

  api_groups = { for key, object in local.plain : key => try(regex("^(.*)/", object.apiVersion)[0], "") }
  # "Kind.group", as in a key. The key itself will not do, since --key can make it anything.
  kinds = { for key, object in local.plain : key => trimsuffix("${object.kind}.${local.api_groups[key]}", ".") }

  built_in_groups = concat(["", "apps", "autoscaling", "batch", "extensions", "policy"], formatlist("%s.k8s.io", [
    "admissionregistration", "apiextensions", "apiregistration", "certificates", "coordination", "discovery", "events",
    "flowcontrol.apiserver", "networking", "node", "rbac.authorization", "resource", "scheduling", "storage",
  ]))
}
