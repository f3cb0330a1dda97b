description = "An ID that is renewed whenever an image changes"
tags        = ["random", "known-bug"]

expect "replace" {
  resource = "random_id.server"
  stage    = "import"
  paths    = ["keepers"]
  reason   = "The import ID cannot carry keepers, and setting them forces replacement."
}
