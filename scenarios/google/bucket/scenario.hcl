description = "A versioned bucket and a plain one"
tags        = ["storage", "known-bug"]

service "google_storage" {
  command = ["google-storage-mock", "-port", self.port]
  env     = { GOOGLE_STORAGE_CUSTOM_ENDPOINT = "http://127.0.0.1:${self.port}/storage/v1/" }
}

expect "drift" {
  resource = "google_storage_bucket.reports"
  paths    = ["force_destroy"]
  reason   = "The API does not store it, and an import sets it to false."
}
