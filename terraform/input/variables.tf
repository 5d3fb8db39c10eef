# The parent module passes its inputs of the same names on, and describes them.

variable "file" {
  type = string
}

variable "path" {
  type = string
}

variable "yaml" {
  type      = string
  sensitive = true
}

variable "namespace" {
  type = string
}

variable "flags" {
  type = list(string)
}

variable "program" {
  type = string
}

variable "ignore_fields" {
  type = map(list(string))
}

variable "keep_secrets" {
  type = map(list(string))
}
