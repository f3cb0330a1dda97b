description = "Two signing keys, whose import IDs are secret"
tags        = ["random", "count"]
