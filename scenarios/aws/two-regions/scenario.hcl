description = "A topic of the same name in two regions, through two provider aliases"
tags        = ["sns", "aliases"]
variables   = { suffix = run.suffix }
