description = "A policy, and an AppRole that grants it"
tags        = ["auth"]
