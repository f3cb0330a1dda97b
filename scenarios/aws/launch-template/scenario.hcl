description = "A launch template with an encrypted disk, user data and instance tags"
tags        = ["ec2"]
variables   = { suffix = run.suffix }
