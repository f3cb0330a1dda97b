resource "tls_private_key" "pair" {
  for_each  = toset(["authority", "client"])
  algorithm = "ED25519"
}

resource "tls_self_signed_cert" "authority" {
  private_key_pem       = tls_private_key.pair["authority"].private_key_pem
  is_ca_certificate     = true
  validity_period_hours = 24 * 365 * 5
  allowed_uses          = ["cert_signing", "crl_signing"]

  subject {
    common_name = "Example CA"
  }
}

resource "tls_cert_request" "client" {
  private_key_pem = tls_private_key.pair["client"].private_key_pem

  subject {
    common_name  = random_uuid.client.result
    organization = "Example"
  }
}

resource "tls_locally_signed_cert" "client" {
  cert_request_pem      = tls_cert_request.client.cert_request_pem
  ca_private_key_pem    = tls_private_key.pair["authority"].private_key_pem
  ca_cert_pem           = tls_self_signed_cert.authority.cert_pem
  validity_period_hours = 24 * 90
  allowed_uses          = ["client_auth"]
}

resource "random_uuid" "client" {
}
