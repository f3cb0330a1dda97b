description = "An extension, and a grant on a schema"
