resource "random_bytes" "signing_key" {
  count  = 2
  length = 32
}

output "current_key" {
  value     = random_bytes.signing_key[0].base64
  sensitive = true
}
