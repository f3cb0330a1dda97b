variable "suffix" {
  type    = string
  default = "example"
}

resource "aws_cloudwatch_log_group" "changed" {
  name              = "/batch/nightly-${var.suffix}"
  retention_in_days = 14
}

resource "aws_cloudwatch_log_group" "deleted" {
  name = "/batch/weekly-${var.suffix}"
}

resource "aws_cloudwatch_log_group" "untouched" {
  name = "/batch/monthly-${var.suffix}"
}
