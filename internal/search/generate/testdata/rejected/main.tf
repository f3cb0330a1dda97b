terraform {
  required_providers {
    aws = { source = "hashicorp/aws", version = "6.46.0" }
  }
}

provider "aws" {
  region = "us-east-1"
}

# ids.json is what setup.py printed.
locals {
  ids = jsondecode(file("ids.json"))
}

import {
  to = aws_iam_policy.limit
  id = local.ids["aws_iam_policy.limit"]
}

import {
  to = aws_iam_user.u0
  id = local.ids["aws_iam_user.u0"]
}

import {
  to = aws_iam_user.u1
  id = local.ids["aws_iam_user.u1"]
}

import {
  to = aws_iam_user.u2
  id = local.ids["aws_iam_user.u2"]
}

import {
  to = aws_iam_user.u3
  id = local.ids["aws_iam_user.u3"]
}

import {
  to = aws_iam_user.u4
  id = local.ids["aws_iam_user.u4"]
}
