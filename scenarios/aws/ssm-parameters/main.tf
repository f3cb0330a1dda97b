variable "suffix" {
  type    = string
  default = "example"
}

resource "aws_ssm_parameter" "setting" {
  for_each = { "db.host" = "db.internal", "log/level" = "info" }
  name     = "/site-${var.suffix}/${each.key}"
  type     = "String"
  value    = each.value
}

resource "aws_ssm_parameter" "token" {
  name  = "/site-${var.suffix}/token"
  type  = "SecureString"
  value = "not-a-real-token"
  tags  = { Rotation = "manual" }
}

resource "aws_ssm_parameter" "colour" {
  name           = "/site-${var.suffix}/colour"
  type           = "String"
  insecure_value = "green"
}
