description = "A service account that is bound to a role"
tags        = ["rbac"]
