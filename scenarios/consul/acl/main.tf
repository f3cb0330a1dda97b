variable "suffix" {
  type = string
}

resource "consul_acl_policy" "read" {
  name        = "read-${var.suffix}"
  description = upper("set by a function")
  rules       = "key_prefix \"shop/\" { policy = \"read\" }"
}

resource "consul_acl_role" "by_id" {
  name     = "by-id-${var.suffix}"
  policies = [consul_acl_policy.read.id]
}

resource "consul_acl_role" "by_name" {
  name     = "by-name-${var.suffix}"
  policies = [consul_acl_policy.read.name]
}
