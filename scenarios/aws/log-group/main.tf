variable "suffix" {
  type    = string
  default = "example"
}

resource "aws_cloudwatch_log_group" "app" {
  name              = "/app/web-${var.suffix}"
  retention_in_days = 30
  tags              = { Service = "web" }
}

resource "aws_cloudwatch_log_stream" "audit" {
  name           = "audit"
  log_group_name = aws_cloudwatch_log_group.app.name
}

resource "aws_cloudwatch_log_metric_filter" "errors" {
  name           = "errors-${var.suffix}"
  log_group_name = aws_cloudwatch_log_group.app.name
  pattern        = "{ $.level = \"error\" }"

  metric_transformation {
    namespace = "Web"
    name      = "Errors"
    value     = "1"
  }
}
