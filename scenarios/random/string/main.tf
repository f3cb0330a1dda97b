resource "random_string" "token" {
  length = 16
}

resource "random_string" "label" {
  length  = 8
  special = false
  upper   = false
}
