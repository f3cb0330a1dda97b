variable "suffix" {
  type    = string
  default = "example"
}

resource "aws_key_pair" "deploy" {
  key_name   = "deploy-${var.suffix}"
  public_key = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAINxiMxQ4n/vVt5UNFqB1XE51EjsuZzJf+d6GTF2jqSqC example"
}

resource "aws_ssm_parameter" "key_id" {
  name  = "/deploy-${var.suffix}/key-id"
  type  = "String"
  value = aws_key_pair.deploy.key_pair_id
}
