description = "A target group with a health check and sticky sessions"
tags        = ["elbv2"]
variables   = { suffix = run.suffix }
