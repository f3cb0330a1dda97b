description = "An activity for each kind of approval"
tags        = ["sfn", "for-each"]
variables   = { suffix = run.suffix }
