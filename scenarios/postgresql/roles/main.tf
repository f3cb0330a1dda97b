variable "suffix" {
  type = string
}

resource "postgresql_role" "readers" {
  name = "readers_${var.suffix}"
}

resource "postgresql_role" "reporting" {
  name              = "reporting_${var.suffix}"
  login             = true
  connection_limit  = 5
  statement_timeout = 30000
  search_path       = ["reports", "public"]
  roles             = [postgresql_role.readers.name]
}

resource "postgresql_role" "app" {
  name     = "app_${var.suffix}"
  login    = true
  password = "not-a-real-password"
}
