variable "file" {
  description = "The path of a file written by `yamlsplit to-json --format terraform`. Give this or `yaml`."
  type        = string
  default     = null

  validation {
    condition     = var.file == null || (var.yaml == null && var.namespace == null && length(var.flags) == 0)
    error_message = "`file` is already converted, so it cannot be combined with `yaml`, `namespace` or `flags`."
  }
}

variable "yaml" {
  description = "Multi-document YAML, known at plan time. yamlsplit must be installed where Terraform runs."
  type        = string
  default     = null
  sensitive   = true
}

variable "namespace" {
  description = "With `yaml`: the namespace for namespaced objects that have none."
  type        = string
  default     = null
}

variable "flags" {
  description = "With `yaml`: more flags for yamlsplit to-json, such as [\"--create-namespace\"]."
  type        = list(string)
  default     = []
}

variable "program" {
  description = "With `yaml`: the yamlsplit executable."
  type        = string
  default     = "yamlsplit"
}
