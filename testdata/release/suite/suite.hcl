format    = 1
engine    = "terraform@1.15.5"
providers = { random = "3.4.3" }
tags      = ["offline"]
timeout   = "5m"
