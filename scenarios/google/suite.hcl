# Every scenario below this folder runs against mocks of Google Cloud, which must be on PATH.
# `make library` builds them from testdata/google, and so does `go install -C testdata/google ./...`.
tags      = ["google"]
variables = { suffix = run.suffix }

service "google_apis" {
  command = ["google-apis-mock", "-port", self.port]

  env = {
    GOOGLE_OAUTH_ACCESS_TOKEN             = self.password
    GOOGLE_PUBSUB_CUSTOM_ENDPOINT         = "http://127.0.0.1:${self.port}/pubsub/v1/"
    GOOGLE_SECRET_MANAGER_CUSTOM_ENDPOINT = "http://127.0.0.1:${self.port}/secretmanager/v1/"
  }
}
