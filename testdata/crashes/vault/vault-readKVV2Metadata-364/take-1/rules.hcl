expect "drift" {
  resource = "vault_kv_secret_v2.database"
  reason   = "An import leaves the secret's data_json null, and sets neither default."
  paths    = ["data_json", "delete_all_versions", "disable_read"]
}
