description = "A catalog database with a partitioned Parquet table"
tags        = ["glue"]
variables   = { suffix = run.suffix }
