description = "A REST API with one method and a mock integration"
tags        = ["apigateway"]
variables   = { suffix = run.suffix }
