description = "A password with the default characters, and one without special characters"
tags        = ["random", "known-bug"]

expect "replace" {
  resource = "random_password.database"
  stage    = "import"
  paths    = ["special"]
  reason   = "The importer assumes the default characters: https://github.com/hashicorp/terraform-provider-random/issues/552"
}
