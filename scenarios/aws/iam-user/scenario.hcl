description = "A user in a group, with an attached policy whose import ID has two parts"
tags        = ["iam"]
variables   = { suffix = run.suffix }
