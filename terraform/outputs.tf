output "keys" {
  description = "The keys of the objects that are applied, by group."
  value       = { for name, group in local.groups : name => keys(group) }
}

output "import_ids" {
  description = "By key: the id for an import block."
  value = {
    for key, object in module.input.plain : key => (
      module.input.kinds[key] == "Secret" ? "${object.metadata.namespace}/${object.metadata.name}" : join(",", compact([
        "apiVersion=${object.apiVersion}",
        "kind=${object.kind}",
        try("namespace=${object.metadata.namespace}", ""),
        "name=${object.metadata.name}",
      ]))
    )
  }
}
