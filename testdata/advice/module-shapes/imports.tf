terraform {
  required_providers {
    aws = { source = "hashicorp/aws", version = "6.46.0" }
  }
}

provider "aws" {
  region = "us-east-1"
}

variable "vpc_id" {}
variable "subnet_ids" {}

import {
  to = module.network.aws_vpc.this[0]
  id = var.vpc_id
}

import {
  for_each = var.subnet_ids
  to       = module.network.aws_subnet.public[each.key]
  id       = each.value
}

import {
  to = module.queue.aws_sqs_queue.this[0]
  id = "https://sqs.us-east-1.amazonaws.com/123456789012/orders"
}

import {
  to = module.table.aws_dynamodb_table.this[0]
  id = "carts"
}

import {
  to = module.repository.aws_ecr_repository.this[0]
  id = "shop/api"
}

import {
  to = module.role.aws_iam_role.this[0]
  id = "shop-tasks"
}
