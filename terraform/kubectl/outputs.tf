output "keys" {
  description = "The keys of the objects that are applied, by group."
  value       = { for name, group in module.input.groups : name => keys(group) }
}
