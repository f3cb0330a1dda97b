description = "A group role, a member with settings, and a login with a password"

expect "drift" {
  resource = "postgresql_role.app"
  stage    = "import"
  paths    = ["password"]
  reason   = "The server keeps only a hash, so the first apply after an import sets the password again."
}
