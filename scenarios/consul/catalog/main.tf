variable "suffix" {
  type = string
}

resource "consul_node" "db" {
  name    = "db-${var.suffix}"
  address = "127.0.0.1"
  meta    = { rack = "a" }
}

resource "consul_config_entry" "web" {
  kind        = "service-defaults"
  name        = "web-${var.suffix}"
  config_json = jsonencode({ Protocol = "http", MeshGateway = {}, Expose = {} })
}
