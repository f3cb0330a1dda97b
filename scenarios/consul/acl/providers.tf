terraform {
  required_providers {
    consul = { source = "hashicorp/consul", version = "2.23.0" }
  }
}
