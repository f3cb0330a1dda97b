variable "suffix" {
  type    = string
  default = "example"
}

resource "aws_sns_topic" "orders" {
  name         = "orders-${var.suffix}"
  display_name = "Orders"
  tags         = { Team = "checkout" }
}

resource "aws_sns_topic_subscription" "shipping" {
  topic_arn            = aws_sns_topic.orders.arn
  protocol             = "sqs"
  endpoint             = "arn:aws:sqs:us-west-2:123456789012:shipping"
  raw_message_delivery = true
  filter_policy        = jsonencode({ status = ["paid"] })
}
