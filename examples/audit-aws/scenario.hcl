description = "Settings for an audit of the AWS provider on moto"

# Much of a run is the provider waiting for objects to settle, and some never do.
parallelism     = 60
timeout         = "2m"
destroy_timeout = "10s"

service "moto" {
  packages = ["moto=5.1.22"]
  command  = ["moto_server", "-H", "127.0.0.1", "-p", self.port]
  env      = { AWS_ENDPOINT_URL = "http://127.0.0.1:${self.port}" }
}
