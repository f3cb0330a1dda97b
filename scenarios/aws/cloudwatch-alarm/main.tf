variable "suffix" {
  type    = string
  default = "example"
}

resource "aws_cloudwatch_metric_alarm" "backlog" {
  alarm_name          = "backlog-${var.suffix}"
  alarm_description   = "More than 100 messages are waiting"
  namespace           = "AWS/SQS"
  metric_name         = "ApproximateNumberOfMessagesVisible"
  dimensions          = { QueueName = "jobs" }
  statistic           = "Maximum"
  period              = 300
  evaluation_periods  = 2
  comparison_operator = "GreaterThanThreshold"
  threshold           = 100
  treat_missing_data  = "notBreaching"
}

resource "aws_cloudwatch_dashboard" "jobs" {
  dashboard_name = "jobs-${var.suffix}"
  dashboard_body = jsonencode({
    widgets = [{
      type       = "alarm"
      width      = 12
      height     = 3
      properties = { alarms = [aws_cloudwatch_metric_alarm.backlog.arn] }
    }]
  })
}
