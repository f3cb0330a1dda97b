description = "A secret with a JSON value and a resource policy"
tags        = ["secretsmanager"]
variables   = { suffix = run.suffix }
