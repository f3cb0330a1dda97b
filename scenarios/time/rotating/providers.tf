terraform {
  required_providers {
    random = { source = "hashicorp/random", version = "3.9.0" }
    time   = { source = "hashicorp/time", version = "0.13.1" }
  }
}
