variable "file" {
  description = "The path of a file written by `yamlsplit to-json --format terraform`. Give this, `path` or `yaml`."
  type        = string
  default     = null

  validation {
    condition     = length([for given in [var.file, var.path, var.yaml] : 1 if given != null]) == 1
    error_message = "Give exactly one of `file`, `path` and `yaml`."
  }
  validation {
    condition     = var.file == null || (var.namespace == null && length(var.flags) == 0)
    error_message = "`file` is already converted, so it cannot be combined with `namespace` or `flags`."
  }
}

variable "path" {
  description = "The path of a YAML file or of a folder. yamlsplit must be installed where Terraform runs."
  type        = string
  default     = null
}

variable "yaml" {
  description = "Multi-document YAML, known at plan time. yamlsplit must be installed where Terraform runs."
  type        = string
  default     = null
  sensitive   = true
}

variable "namespace" {
  description = "With `path` or `yaml`: the namespace for namespaced objects that have none."
  type        = string
  default     = null
}

variable "flags" {
  description = "With `path` or `yaml`: more flags for yamlsplit to-json, such as [\"--create-namespace\"]."
  type        = list(string)
  default     = []
}

variable "program" {
  description = "With `path` or `yaml`: the yamlsplit executable."
  type        = string
  default     = "yamlsplit"
}

variable "ignore_fields" {
  description = "Paths that something else changes, such as \"spec.replicas\", by key, by \"Kind.group\" or for \"*\"."
  type        = map(list(string))
  default     = {}
}

variable "keep_secrets" {
  description = "By a Secret's key: the names in its data that keep the value they had at the first apply."
  type        = map(list(string))
  default     = {}
}

variable "after" {
  description = "Resources that must exist before any object is applied. Use it in place of depends_on."
  type        = any
  default     = null
}

variable "force_conflicts" {
  description = "Overwrite fields that another manager has set, as `kubectl apply` does, in server-side applies too."
  type        = bool
  default     = true
}

variable "wait" {
  description = "Wait until Deployments, StatefulSets and DaemonSets have rolled out."
  type        = bool
  default     = true
}

variable "values" {
  description = "Text for each $${NAME} in the manifests' strings. The values may be unknown at plan time."
  type        = map(string)
  default     = {}
}
