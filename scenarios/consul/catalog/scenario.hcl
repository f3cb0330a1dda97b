description = "A node and a config entry, neither of which imports by its id"
tags        = ["catalog"]
