description   = "A default route through an internet gateway, imported by identity"
tags          = ["ec2", "identity"]
engine        = "terraform@1.15.5" # Import by identity needs Terraform 1.12 or later.
import_method = "identity"
