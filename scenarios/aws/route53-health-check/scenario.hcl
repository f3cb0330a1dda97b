description = "An HTTPS health check, written in JSON syntax"
tags        = ["route53", "json"]
