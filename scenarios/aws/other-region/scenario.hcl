description = "Resources that set a region other than their provider's"
tags        = ["ecs", "sns"]
variables   = { suffix = run.suffix }
