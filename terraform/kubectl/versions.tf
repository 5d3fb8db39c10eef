terraform {
  required_version = ">= 1.9"

  required_providers {
    kubectl = {
      source  = "alekc/kubectl"
      version = ">= 2.1.3, < 3"
    }
  }
}
