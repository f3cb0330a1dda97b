variable "suffix" {
  type    = string
  default = "example"
}

resource "aws_kms_key" "backups" {
  description             = "Encrypts backups"
  deletion_window_in_days = 7
}

resource "aws_kms_alias" "backups" {
  name          = "alias/backups-${var.suffix}"
  target_key_id = aws_kms_key.backups.key_id
}
