variable "suffix" {
  type    = string
  default = "example"
}

resource "aws_cloudwatch_event_bus" "shop" {
  name = "shop-${var.suffix}"
}

resource "aws_cloudwatch_event_rule" "refunds" {
  name           = "refunds"
  event_bus_name = aws_cloudwatch_event_bus.shop.name
  event_pattern = jsonencode({
    source = ["shop.orders"]
    detail = { amount = [{ numeric = [">", 100] }] }
  })
}

resource "aws_cloudwatch_event_target" "review" {
  event_bus_name = aws_cloudwatch_event_bus.shop.name
  rule           = aws_cloudwatch_event_rule.refunds.name
  target_id      = "review"
  arn            = "arn:aws:sqs:us-west-2:123456789012:review"

  input_transformer {
    input_paths    = { order = "$.detail.order" }
    input_template = "\"Review the refund of <order>\""
  }
}
