description = "A policy, and roles that name it by its ID and by its name"
tags        = ["acl", "known-bug"]

expect "drift" {
  resource = "consul_acl_role.by_name"
  paths    = ["policies"]
  reason   = "A policy may be given by name or by ID, and an import always reads the ID."
}
