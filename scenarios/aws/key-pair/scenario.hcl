description = "A key pair, and a parameter that refers to it and is not to blame"
tags        = ["ec2", "ssm", "known-bug"]
variables   = { suffix = run.suffix }

expect "replace" {
  resource = "aws_key_pair.deploy"
  stage    = "import"
  paths    = ["public_key"]
  reason   = "The provider does not read the public key back: https://github.com/hashicorp/terraform-provider-aws/issues/1092"
}
