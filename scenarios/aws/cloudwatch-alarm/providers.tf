terraform {
  required_providers {
    # 6.46.0 speaks to CloudWatch in a protocol that moto 5.1.22 does not know.
    aws = { source = "hashicorp/aws", version = "5.46.0" }
  }
}

provider "aws" {
  region                  = "us-west-2"
  skip_metadata_api_check = true
}
