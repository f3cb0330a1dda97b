description = "A rule priority for each service, and a seeded port number"
tags        = ["random", "for-each"]
