description = "A Fargate task definition with one container and a volume"
tags        = ["ecs"]
variables   = { suffix = run.suffix }
