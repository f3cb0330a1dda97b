variable "suffix" {
  type    = string
  default = "example"
}

resource "aws_sfn_activity" "approval" {
  for_each = toset(["expenses", "leave"])
  name     = "approve-${each.key}-${var.suffix}"
  tags     = { Kind = each.key }
}
