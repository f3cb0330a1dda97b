description = "A nightly schedule in a group, with a flexible window and retries"
tags        = ["scheduler"]
variables   = { suffix = run.suffix }
