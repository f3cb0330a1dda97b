terraform {
  required_providers {
    faulty = { source = "example.com/tfroundtrip/faulty" }
  }
}

variable "store" {
  description = "The absolute path of the folder in which the provider keeps its objects"
  type        = string
}

provider "faulty" {
  store = var.store
}
