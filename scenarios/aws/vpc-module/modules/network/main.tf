variable "name" {
  type = string
}

variable "cidr_block" {
  type = string
}

variable "zones" {
  description = "The number of the subnet in each availability zone"
  type        = map(number)
}

resource "aws_vpc" "this" {
  cidr_block = var.cidr_block
  tags       = { Name = var.name }
}

resource "aws_subnet" "private" {
  for_each          = var.zones
  vpc_id            = aws_vpc.this.id
  availability_zone = each.key
  cidr_block        = cidrsubnet(var.cidr_block, 8, each.value)
  tags              = { Name = "${var.name}-${each.key}" }
}
