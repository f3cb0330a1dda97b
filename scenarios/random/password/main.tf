resource "random_password" "admin" {
  length = 32
}

resource "random_password" "database" {
  length  = 24
  special = false
}
