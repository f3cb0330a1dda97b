description = "A private bucket with a policy that demands TLS"
tags        = ["s3"]
variables   = { suffix = run.suffix }
