terraform {
  required_providers {
    aws = { source = "hashicorp/aws", version = "6.46.0" }
  }
}

provider "aws" {
  region                  = "us-west-2"
  skip_metadata_api_check = true
  s3_use_path_style       = true

  # With an account ID the provider reads tags from the host ACCOUNT.127.0.0.1, which does not exist.
  skip_credentials_validation = true
  skip_requesting_account_id  = true
}
