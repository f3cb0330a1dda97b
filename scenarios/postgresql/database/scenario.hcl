description = "A database with an owner and two schemas"

expect "drift" {
  resource = "postgresql_schema.area"
  stage    = "import"
  paths    = ["drop_cascade", "if_not_exists"]
  reason   = "The importer does not set the defaults of these two arguments, which exist only in the provider."
}
