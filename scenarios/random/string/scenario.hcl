description = "A string with the default characters, and a lower-case one for DNS names"
tags        = ["random", "known-bug"]

expect "replace" {
  resource = "random_string.label"
  stage    = "import"
  paths    = ["special", "upper"]
  reason   = "The importer assumes the default characters: https://github.com/hashicorp/terraform-provider-random/issues/106"
}
