resource "aws_cloudwatch_event_rule" "it" {
  name                = "hourly"
  schedule_expression = "rate(1 hour)"
}

resource "aws_cloudwatch_event_target" "it" {
  rule = aws_cloudwatch_event_rule.it.name
  arn  = aws_lambda_function.it.arn
}

resource "aws_cloudwatch_log_group" "it" {
  name = "/app/web"
}

resource "aws_cloudwatch_log_stream" "it" {
  log_group_name = aws_cloudwatch_log_group.it.name
  name           = "main"
}

resource "aws_cloudwatch_log_metric_filter" "it" {
  log_group_name = aws_cloudwatch_log_group.it.name
  name           = "errors"
  pattern        = "ERROR"
  metric_transformation {
    name      = "Errors"
    namespace = "App"
    value     = "1"
  }
}

resource "aws_cloudwatch_log_subscription_filter" "it" {
  log_group_name  = aws_cloudwatch_log_group.it.name
  name            = "ship"
  filter_pattern  = "ERROR"
  destination_arn = aws_lambda_function.it.arn
}
