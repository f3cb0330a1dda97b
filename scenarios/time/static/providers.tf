terraform {
  required_providers {
    time = { source = "hashicorp/time", version = "0.13.1" }
  }
}
