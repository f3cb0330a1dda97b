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

argument "aws_autoscaling_group" "availability_zones" { supplied = length(self.vpc_zone_identifier) > 0 }

argument "aws_autoscaling_group" "service_linked_role_arn" {
  supplied = split("/", self.service_linked_role_arn)[3] == "AWSServiceRoleForAutoScaling"
}

argument "aws_secretsmanager_secret" "recovery_window_in_days" {
  destroy_if_unset = "delete the secret at once, with no way to restore it"
}

argument "aws_quicksight_analysis" "recovery_window_in_days" {
  destroy_if_unset = "delete the analysis at once, with no way to restore it"
}
