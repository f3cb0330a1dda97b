# Every scenario below this folder runs against one Vault server in development mode.
tags      = ["vault"]
variables = { suffix = run.suffix }

service "vault" {
  packages = ["vault=2.0.1"]

  # Without this setting Vault also listens on the next port.
  setup = [["sh", "-c", "echo 'disable_clustering = true' > server.hcl"]]
  command = [
    "vault", "server", "-dev", "-dev-no-store-token", "-config=server.hcl",
    "-dev-listen-address=127.0.0.1:${self.port}",
  ]

  # The mount at "secret" is the last thing that the server sets up.
  ready {
    command = ["vault", "read", "secret/config"]
  }

  env = {
    VAULT_DEV_ROOT_TOKEN_ID = self.password
    VAULT_ADDR              = "http://127.0.0.1:${self.port}"
    VAULT_TOKEN             = self.password
  }
}
