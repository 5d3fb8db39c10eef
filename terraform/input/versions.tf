terraform {
  required_providers {
    external = {
      source  = "hashicorp/external"
      version = ">= 2.4"
    }
  }
}
