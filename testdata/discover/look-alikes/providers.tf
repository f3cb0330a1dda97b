terraform {
  required_providers {
    aws = { source = "hashicorp/aws", version = "6.46.0" }
  }
}

provider "aws" {
  region      = "us-east-1"
  max_retries = 1
}

provider "aws" {
  alias  = "tagged"
  region = "us-east-1"
  default_tags {
    tags = { Env = "prod" }
  }
}
