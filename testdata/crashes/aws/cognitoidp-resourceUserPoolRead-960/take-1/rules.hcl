expect "replace" {
  stage    = "import"
  resource = "aws_cognito_user_pool_client.backend"
  reason   = "It is an option of the create request, and the provider does not infer it from the secret that it imports."
  paths    = ["generate_secret"]
}
