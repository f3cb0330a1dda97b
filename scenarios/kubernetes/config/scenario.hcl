description = "A ConfigMap and a Secret"
tags        = ["core", "known-bug"]

expect "drift" {
  resource = "kubernetes_secret_v1.app"
  paths    = ["wait_for_service_account_token"]
  reason   = "The API does not store this argument, and the importer does not set its default."
}
