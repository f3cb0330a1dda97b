terraform {
  required_providers {
    aws = { source = "hashicorp/aws", version = "6.46.0" }
  }
}

provider "aws" {
  alias                   = "america"
  region                  = "us-west-2"
  skip_metadata_api_check = true
}

provider "aws" {
  alias                   = "europe"
  region                  = "eu-west-1"
  skip_metadata_api_check = true
}
