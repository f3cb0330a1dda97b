# Every scenario below this folder runs against moto, an AWS emulator.
tags = ["aws"]

service "moto" {
  packages = ["moto=5.1.22"]
  command  = ["moto_server", "-H", "127.0.0.1", "-p", self.port]
  env      = { AWS_ENDPOINT_URL = "http://127.0.0.1:${self.port}" }
}
