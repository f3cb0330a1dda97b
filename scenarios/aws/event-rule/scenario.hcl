description = "A rule on an event bus of its own, with a target that transforms its input"
tags        = ["events"]
variables   = { suffix = run.suffix }
