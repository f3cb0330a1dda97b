description = "A workgroup that keeps encrypted results"
tags        = ["athena"]
variables   = { suffix = run.suffix }
