variable "suffix" {
  type    = string
  default = "example"
}

resource "aws_sns_topic" "america" {
  provider     = aws.america
  name         = "failover-${var.suffix}"
  display_name = "Failover in Oregon"
}

resource "aws_sns_topic" "europe" {
  provider     = aws.europe
  name         = "failover-${var.suffix}"
  display_name = "Failover in Ireland"
}

# A parameter's import ID is its name, so only the alias tells these two apart.
resource "aws_ssm_parameter" "america" {
  provider = aws.america
  name     = "/failover-${var.suffix}/topic"
  type     = "String"
  value    = aws_sns_topic.america.arn
}

resource "aws_ssm_parameter" "europe" {
  provider = aws.europe
  name     = "/failover-${var.suffix}/topic"
  type     = "String"
  value    = aws_sns_topic.europe.arn
}
