terraform {
  required_providers {
    google = { source = "hashicorp/google", version = "7.33.0" }
  }
}

provider "google" {
  project = "example-shop"

  # fake-gcs-server does not store a bucket's labels.
  add_terraform_attribution_label = false
}
