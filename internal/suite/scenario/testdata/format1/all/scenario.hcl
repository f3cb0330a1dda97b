# A frozen sample of format 1. Every release must read it unchanged.
format          = 1
description     = "Every setting"
tags            = ["all", "sample"]
providers       = { aws = "5.46.0" }
timeout         = "10m"
destroy_timeout = "90s"
parallelism     = 4

variables = {
  name = "front-${run.suffix}"
  port = service.db.port
  note = <<-TEXT
    Grüße
    zwei
  TEXT
}

service "cloud" {
  env = { AWS_ENDPOINT_URL = "http://127.0.0.1:4566" }
}

before_apply {
  command = ["${path.module}/prepare"]
  env     = { SUFFIX = run.suffix }
}

after_apply {
  http {
    method  = "PUT"
    url     = "http://127.0.0.1:${service.db.port}/"
    headers = { Accept = "text/plain" }
    body    = aws_iam_user.ci.arn
  }
}

after_apply {
  http {
    url  = "http://127.0.0.1:${service.db.port}/"
    form = { Name = output.name }
  }
}

notice "aws_iam_user.ci" {
  paths = ["tags"]
}

notice "aws_iam_group.old" {
  gone = true
}

import "aws_iam_user.ci" {
  id     = self.name
  method = "id"
}

expect "drift" {
  resource          = "aws_iam_user.ci"
  stage             = "import"
  paths             = ["path"]
  provider_versions = "< 5.69.0"
  reason            = "Known."
}
