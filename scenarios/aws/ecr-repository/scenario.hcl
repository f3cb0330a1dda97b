description = "A repository with a lifecycle policy and an access policy"
tags        = ["ecr"]
variables   = { suffix = run.suffix }
