#!/usr/bin/env bash
# Audits the AWS provider's types for the services that moto implements best. Run it from the
# project's root. Its arguments go to `tfroundtrip audit`, such as --examples and --budget.
set -euo pipefail

services=(
  acm ami api_gateway apigatewayv2 appautoscaling appconfig appsync athena autoscaling backup batch budgets
  cloudformation cloudfront cloudtrail cloudwatch codebuild codecommit codedeploy codepipeline cognito config
  customer_gateway db default dynamodb ebs ec2 ecr ecs efs egress eip elasticache flow_log glacier glue guardduty
  iam internet_gateway iot key_pair kinesis kms lambda launch lb main_route nat_gateway neptune network_acl
  network_interface organizations prometheus ram rds redshift_ resourcegroups route_table route53_ s3_ s3tables
  scheduler secretsmanager security_group service_discovery ses sfn sns sqs ssm_ subnet vpc vpn wafv2
)
types=()
for service in "${services[@]}"; do
  types+=(--type "aws_$service*")
done
exec tfroundtrip audit aws examples/audit-aws scenarios/aws "${types[@]}" "$@"
