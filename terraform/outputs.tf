output "keys" {
  description = "The keys of the objects that are applied, by group."
  value       = { for name, group in local.groups : name => keys(group) }
}
