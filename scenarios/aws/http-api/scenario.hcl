description = "An HTTP API with CORS, and a route to a proxy integration"
tags        = ["apigatewayv2"]
variables   = { suffix = run.suffix }
