variable "suffix" {
  type = string
}

resource "consul_key_prefix" "shop" {
  path_prefix = "shop-${var.suffix}/"
  subkeys = {
    "db/host" = "db.example.com"
    "db/port" = "5432"
  }
}
