variable "suffix" {
  type = string
}

resource "postgresql_role" "owner" {
  name = "shop_owner_${var.suffix}"
}

resource "postgresql_database" "shop" {
  name             = "shop_${var.suffix}"
  owner            = postgresql_role.owner.name
  template         = "template0"
  encoding         = "UTF8"
  lc_collate       = "C"
  connection_limit = 20
}

resource "postgresql_schema" "area" {
  for_each = toset(["orders", "billing"])
  name     = each.key
  database = postgresql_database.shop.name
  owner    = postgresql_role.owner.name
}
