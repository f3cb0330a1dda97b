description = "A role whose policies come from policy documents"
tags        = ["iam", "data-source"]
variables   = { suffix = run.suffix }
