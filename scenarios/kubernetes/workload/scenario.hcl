description = "A Deployment behind a Service"
tags        = ["apps", "known-bug"]

expect "drift" {
  resource = "kubernetes_service_v1.web"
  paths    = ["wait_for_load_balancer"]
  reason   = "The API does not store this argument, and the importer does not set its default."
}
