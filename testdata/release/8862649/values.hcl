# For `tfroundtrip audit vault scenarios/vault --values scenarios/vault/values.hcl`.
values = {
  # Only Vault Enterprise has namespaces. This server ignores one, so every type would lose it on import.
  "*.namespace" = []
}
