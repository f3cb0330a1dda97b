description = "Secrets in both versions of the key-value engine"
tags        = ["kv", "known-bug"]

expect "drift" {
  resource = "vault_kv_secret_v2.database"
  paths    = ["data_json", "delete_all_versions", "disable_read"]
  reason   = "An import leaves the secret's data_json null, and sets neither default."
}
