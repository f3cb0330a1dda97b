description = "A self-signed certificate for a host with a random name"
tags        = ["tls", "random"]
