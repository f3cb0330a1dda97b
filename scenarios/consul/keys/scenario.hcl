description = "The keys below a prefix"
tags        = ["kv"]
