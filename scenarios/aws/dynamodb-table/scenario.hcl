description = "A table with a secondary index and a time to live"
tags        = ["dynamodb"]
variables   = { suffix = run.suffix }
