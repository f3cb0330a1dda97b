description = "A security group with dynamic inline rules"
tags        = ["ec2"]
variables   = { suffix = run.suffix }
