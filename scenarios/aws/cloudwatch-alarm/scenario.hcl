description = "An alarm on one metric, and a dashboard that shows it"
tags        = ["cloudwatch"]
variables   = { suffix = run.suffix }
