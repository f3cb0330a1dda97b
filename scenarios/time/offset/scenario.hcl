description = "An expiry a year after a fixed date, and a reminder two weeks before it"
tags        = ["time", "known-bug"]

expect "replace" {
  resource = "time_offset.expiry"
  stage    = "import"
  paths    = ["triggers"]
  reason   = "The importer sets triggers to an empty map, and the configuration leaves it null."
}
