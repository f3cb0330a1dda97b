description = "A certificate authority that signs the request of a client with a random ID"
tags        = ["tls", "random"]
