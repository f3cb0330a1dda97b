provider "aws" {
  region                  = "us-west-2"
  skip_metadata_api_check = true
  max_retries             = 1
}
