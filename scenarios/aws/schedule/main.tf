variable "suffix" {
  type    = string
  default = "example"
}

resource "aws_scheduler_schedule_group" "reports" {
  name = "reports-${var.suffix}"
}

resource "aws_scheduler_schedule" "nightly" {
  name                         = "nightly"
  group_name                   = aws_scheduler_schedule_group.reports.name
  schedule_expression          = "cron(0 3 * * ? *)"
  schedule_expression_timezone = "Europe/Lisbon"

  flexible_time_window {
    mode                      = "FLEXIBLE"
    maximum_window_in_minutes = 15
  }

  target {
    arn      = "arn:aws:sqs:us-west-2:123456789012:reports"
    role_arn = "arn:aws:iam::123456789012:role/scheduler"
    retry_policy {
      maximum_retry_attempts = 3
    }
  }
}
