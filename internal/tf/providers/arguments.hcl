# What generate must know about single arguments, and cannot learn from a plan.
#
# defaults         The values that the cloud supplies when the argument is not set. A JSON document is given as
#                  an object. The order of a list does not count, a list of one equals its element, and
#                  the keys in `labels` are not compared.
# supplied         A condition under which the value comes from the cloud, whatever it is.
# destroy_if_unset What a destroy does while the state has no value for the argument, if that is worse
#                  than what it does with the provider's default.
#
# `self` holds the object's attributes. A supplied value is left out of the block, so the provider must
# plan no change without it.

labels = ["Id", "Sid", "Version"]

argument "aws_kms_key" "policy" {
  defaults = [{
    Statement = {
      Effect    = "Allow"
      Principal = { AWS = "arn:${split(":", self.arn)[1]}:iam::${split(":", self.arn)[4]}:root" }
      Action    = "kms:*"
      Resource  = "*"
    }
  }]
}

argument "aws_sns_topic" "policy" {
  defaults = flatten([
    for condition in ["AWS:SourceOwner", "AWS:SourceAccount"] : [
      for receive in [[], ["SNS:Receive"]] : {
        Statement = {
          Effect    = "Allow"
          Principal = { AWS = "*" }
          Resource  = self.arn
          Condition = { StringEquals = { (condition) = split(":", self.arn)[4] } }
          Action = flatten([
            "SNS:AddPermission", "SNS:DeleteTopic", "SNS:GetTopicAttributes", "SNS:ListSubscriptionsByTopic",
            "SNS:Publish", "SNS:RemovePermission", "SNS:SetTopicAttributes", "SNS:Subscribe", receive,
          ])
        }
      }
    ]
  ])
}

argument "aws_vpc_endpoint" "policy" {
  defaults = [{ Statement = { Effect = "Allow", Principal = "*", Action = "*", Resource = "*" } }]
}

argument "aws_lambda_function" "architectures" { defaults = ["x86_64"] }
argument "aws_lambda_function" "ephemeral_storage" { defaults = [{ size = 512 }] }
argument "aws_lambda_function" "tracing_config" { defaults = [{ mode = "PassThrough" }] }

# In a block, this hash would make Terraform undo each later deployment of the code.
argument "aws_lambda_function" "code_sha256" { supplied = true }

# In a block, this number would make Terraform undo the group's scaling.
argument "aws_autoscaling_group" "desired_capacity" { supplied = true }

argument "aws_autoscaling_group" "default_cooldown" { defaults = [300] }
argument "aws_autoscaling_group" "health_check_type" { defaults = ["EC2"] }
argument "aws_autoscaling_group" "availability_zones" { supplied = length(self.vpc_zone_identifier) > 0 }

argument "aws_autoscaling_group" "service_linked_role_arn" {
  supplied = split("/", self.service_linked_role_arn)[3] == "AWSServiceRoleForAutoScaling"
}

argument "aws_instance" "instance_initiated_shutdown_behavior" { defaults = ["stop"] }
argument "aws_instance" "tenancy" { defaults = ["default"] }
argument "aws_lb" "ip_address_type" { defaults = ["ipv4"] }
argument "aws_lb_listener" "tcp_idle_timeout_seconds" { defaults = [350] }
argument "aws_lb_target_group" "ip_address_type" { defaults = ["ipv4"] }
argument "aws_lb_target_group" "load_balancing_algorithm_type" { defaults = ["round_robin"] }
argument "aws_lb_target_group" "load_balancing_cross_zone_enabled" { defaults = ["use_load_balancer_configuration"] }
argument "aws_lb_target_group" "protocol_version" { defaults = ["HTTP1"] }
argument "aws_s3_bucket" "bucket_namespace" { defaults = ["global"] }
argument "aws_secretsmanager_secret_version" "version_stages" { defaults = ["AWSCURRENT"] }
argument "aws_sqs_queue" "kms_data_key_reuse_period_seconds" { defaults = [300] }
argument "aws_ssm_parameter" "data_type" { defaults = ["text"] }
argument "aws_ssm_parameter" "key_id" { defaults = ["alias/aws/ssm"] }

argument "aws_secretsmanager_secret" "recovery_window_in_days" {
  destroy_if_unset = "delete the secret at once, with no way to restore it"
}

argument "aws_quicksight_analysis" "recovery_window_in_days" {
  destroy_if_unset = "delete the analysis at once, with no way to restore it"
}
