description     = "Two drifts that rules accept"
variables       = { label = "a-${run.suffix}" }
import_method   = "id"
parallelism     = 1
destroy_timeout = "5m"

before_apply {
  command = ["true"]
}

after_apply {
  command = ["test", "-n", random_uuid.expected.id]
  env     = { LANG = "C" }
}

import "random_uuid.expected" {
  id = self.result
}

expect "drift" {
  resource          = "random_uuid.expected"
  paths             = ["keepers"]
  stage             = "import"
  provider_versions = "< 3.6.1"
  reason            = "Import gives an empty map."
}

ignore {
  resource = "random_uuid.ignored"
  paths    = ["keepers"]
  reason   = "Import gives an empty map."
}
