description = "Suffixes for names: an ID, an ID with a prefix and a UUID"
tags        = ["random"]
