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
  to = aws_vpc.main
  id = local.ids["aws_vpc.main"]
}

import {
  to = aws_security_group.web
  id = local.ids["aws_security_group.web"]
}

import {
  to = aws_internet_gateway.out
  id = local.ids["aws_internet_gateway.out"]
}

import {
  to = aws_route_table.public
  id = local.ids["aws_route_table.public"]
}

import {
  to = aws_kms_key.plain
  id = local.ids["aws_kms_key.plain"]
}

import {
  to = aws_kms_key.open
  id = local.ids["aws_kms_key.open"]
}

import {
  to = aws_sns_topic.alerts
  id = local.ids["aws_sns_topic.alerts"]
}

import {
  to = aws_iam_role.r
  id = local.ids["aws_iam_role.r"]
}

import {
  to = aws_lambda_function.f
  id = local.ids["aws_lambda_function.f"]
}

import {
  to = aws_iam_policy.call
  id = local.ids["aws_iam_policy.call"]
}

import {
  to = aws_key_pair.deploy
  id = local.ids["aws_key_pair.deploy"]
}

import {
  to = aws_secretsmanager_secret.db
  id = local.ids["aws_secretsmanager_secret.db"]
}

import {
  to = aws_sns_topic_subscription.f
  id = local.ids["aws_sns_topic_subscription.f"]
}

import {
  to = aws_autoscaling_group.web
  id = local.ids["aws_autoscaling_group.web"]
}

import {
  to = aws_autoscaling_policy.up
  id = local.ids["aws_autoscaling_policy.up"]
}

import {
  to = aws_sqs_queue.jobs_0
  id = local.ids["aws_sqs_queue.jobs_0"]
}

import {
  to = aws_sqs_queue.jobs_1
  id = local.ids["aws_sqs_queue.jobs_1"]
}

import {
  to = aws_sqs_queue.jobs_2
  id = local.ids["aws_sqs_queue.jobs_2"]
}

import {
  to = aws_sqs_queue.jobs_3
  id = local.ids["aws_sqs_queue.jobs_3"]
}

import {
  to = aws_sqs_queue.jobs_4
  id = local.ids["aws_sqs_queue.jobs_4"]
}

import {
  to = aws_sqs_queue.jobs_5
  id = local.ids["aws_sqs_queue.jobs_5"]
}
