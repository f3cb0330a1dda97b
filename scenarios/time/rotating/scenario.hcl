description = "A password that is renewed every 30 days"
tags        = ["time", "random", "known-bug"]

expect "replace" {
  resource = "time_rotating.monthly"
  stage    = "import"
  paths    = ["triggers"]
  reason   = "The importer sets triggers to an empty map, and the configuration leaves it null."
}

expect "replace" {
  resource = "random_password.service"
  stage    = "import"
  paths    = ["keepers"]
  reason   = "The import ID cannot carry keepers, and setting them forces replacement."
}
