terraform {
  required_providers {
    aws = { source = "hashicorp/aws", version = "6.46.0" }
  }
}

provider "aws" {
  region                  = "us-west-2"
  skip_metadata_api_check = true

  default_tags {
    tags = { Environment = "staging" }
  }
}
