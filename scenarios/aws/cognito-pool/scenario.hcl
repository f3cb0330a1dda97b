description = "A user pool with a password policy, a group and a client that has a secret"
tags        = ["cognito", "known-bug"]
variables   = { suffix = run.suffix }

expect "replace" {
  resource = "aws_cognito_user_pool_client.backend"
  stage    = "import"
  paths    = ["generate_secret"]
  reason   = "It is an option of the create request, and the provider does not infer it from the secret that it imports."
}
