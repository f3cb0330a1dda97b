description = "A local module that makes a VPC with a subnet in each zone"
tags        = ["ec2", "module", "for-each"]
