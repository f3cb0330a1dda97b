resource "random_id" "host" {
  byte_length = 4
}

resource "tls_private_key" "host" {
  algorithm   = "ECDSA"
  ecdsa_curve = "P256"
}

resource "tls_self_signed_cert" "host" {
  private_key_pem       = tls_private_key.host.private_key_pem
  dns_names             = ["${random_id.host.hex}.example.com"]
  validity_period_hours = 24 * 90
  allowed_uses          = ["digital_signature", "server_auth"]

  subject {
    common_name = "${random_id.host.hex}.example.com"
  }
}
