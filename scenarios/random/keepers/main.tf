variable "image" {
  type    = string
  default = "ami-0123456789abcdef0"
}

resource "random_id" "server" {
  byte_length = 8
  keepers     = { image = var.image }
}
