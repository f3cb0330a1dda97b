description = "An entity in a group"
tags        = ["identity-engine"]
