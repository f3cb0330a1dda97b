expect "drift" {
  provider_versions = "< 5.36.0"
  resource          = "aws_lb_listener.http"
  reason            = "https://github.com/hashicorp/terraform-provider-aws/issues/37211"
  paths             = ["default_action[0].forward", "default_action[0].target_group_arn"]
}

expect "drift" {
  provider_versions = ">= 5.36.0"
  resource          = "aws_lb_listener.http"
  reason            = "https://github.com/hashicorp/terraform-provider-aws/issues/37211"
  paths             = ["default_action[0].target_group_arn"]
}

expect "exclusive" {
  provider_versions = ">= 5.36.0, < 5.69.0"
  resource          = "aws_lb_listener.http"
  reason            = "https://github.com/hashicorp/terraform-provider-aws/issues/37211"
  paths             = ["default_action[0].forward", "default_action[0].target_group_arn"]
}
