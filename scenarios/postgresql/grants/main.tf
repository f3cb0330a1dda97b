variable "suffix" {
  type = string
}

resource "postgresql_role" "analyst" {
  name = "analyst_${var.suffix}"
}

resource "postgresql_database" "warehouse" {
  name = "warehouse_${var.suffix}"
}

resource "postgresql_extension" "trigrams" {
  name     = "pg_trgm"
  database = postgresql_database.warehouse.name
}

resource "postgresql_grant" "usage" {
  role        = postgresql_role.analyst.name
  database    = postgresql_database.warehouse.name
  schema      = "public"
  object_type = "schema"
  privileges  = ["USAGE"]
}
