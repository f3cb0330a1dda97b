description = "An encrypted file system with an access point"
tags        = ["efs"]
variables   = { suffix = run.suffix }
