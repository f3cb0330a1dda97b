description = "Plain, secret and insecure parameters, under the provider's default tags"
tags        = ["ssm", "for-each", "known-bug"]
variables   = { suffix = run.suffix }

expect "drift" {
  resource = "aws_ssm_parameter.colour"
  stage    = "import"
  paths    = ["insecure_value"]
  reason   = "The importer fills value and leaves insecure_value null: https://github.com/hashicorp/terraform-provider-aws/issues/37733"
}
