# A frozen sample of format 1. Every release must read it unchanged.
format        = 1
description   = "The suite"
tags          = ["sample"]
engine        = "tofu@1.11.5"
providers     = { aws = "6.46.0", local = "./build/terraform-provider-local" }
timeout       = "1h"
import_method = "command"
variables     = { region = "eu-west-1", name = "from-suite" }

service "db" {
  packages      = ["postgresql=18"]
  unprivileged  = true
  start_timeout = "30s"
  setup         = [["initdb", self.dir]]
  command       = ["./serve", "-p", self.port]
  env           = { PGPORT = self.port, PGPASSWORD = self.password }

  ready {
    http_path = "/health"
    command   = ["pg_isready"]
  }
}

service "cloud" {
  command = ["replaced-by-the-scenario"]
}

ignore {
  resource = "aws_iam_user"
  paths    = ["force_destroy"]
  reason   = "The API does not store it."
}
