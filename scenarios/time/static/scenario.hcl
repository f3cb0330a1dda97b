description = "The time of creation, and a fixed date"
tags        = ["time", "known-bug"]

expect "replace" {
  resource = "time_static.created"
  stage    = "import"
  paths    = ["rfc3339", "triggers"]
  reason   = "The importer sets triggers to an empty map, and the configuration leaves it null. The new resource would also take a new time."
}

expect "replace" {
  resource = "time_static.launch"
  stage    = "import"
  paths    = ["triggers"]
  reason   = "The importer sets triggers to an empty map, and the configuration leaves it null."
}
