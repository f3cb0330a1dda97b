description = "Vault resources that drift, for comparing rehearsals with real applies"

service "vault" {
  packages = ["vault=2.0.1"]
  # With clustering on, the server would also take the next port.
  setup   = [["sh", "-c", "echo 'disable_clustering = true' > server.hcl"]]
  command = ["vault", "server", "-dev", "-dev-no-store-token", "-config=server.hcl", "-dev-listen-address=127.0.0.1:${self.port}", "-dev-root-token-id=dummy-root-token"]
  env     = { VAULT_ADDR = "http://127.0.0.1:${self.port}", VAULT_TOKEN = "dummy-root-token" }

  ready {
    command = ["vault", "read", "secret/config"]
  }
}
