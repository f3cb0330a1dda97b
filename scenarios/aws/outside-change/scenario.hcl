description = "The plan notices that one log group was changed by hand and another was deleted"
tags        = ["logs", "outside-change"]
variables   = { suffix = run.suffix }

# moto reads the region and the API from the signature, which it does not check.
after_apply {
  http {
    url = "http://127.0.0.1:${service.moto.port}/"
    headers = {
      Authorization = "AWS4-HMAC-SHA256 Credential=test/20240101/us-west-2/logs/aws4_request"
      Content-Type  = "application/x-amz-json-1.1"
      X-Amz-Target  = "Logs_20140328.PutRetentionPolicy"
    }
    body = jsonencode({ logGroupName = aws_cloudwatch_log_group.changed.name, retentionInDays = 365 })
  }
}

notice "aws_cloudwatch_log_group.changed" {
  paths = ["retention_in_days"]
}

after_apply {
  http {
    url = "http://127.0.0.1:${service.moto.port}/"
    headers = {
      Authorization = "AWS4-HMAC-SHA256 Credential=test/20240101/us-west-2/logs/aws4_request"
      Content-Type  = "application/x-amz-json-1.1"
      X-Amz-Target  = "Logs_20140328.DeleteLogGroup"
    }
    body = jsonencode({ logGroupName = aws_cloudwatch_log_group.deleted.name })
  }
}

notice "aws_cloudwatch_log_group.deleted" {
  gone = true
}
