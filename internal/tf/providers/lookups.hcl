# How to find the object that a resource describes, for types whose provider has no
# list resource for them and no identity that their arguments fill.
#
# `self` is the planned resource. `id` is its import ID, where the arguments give it.
# `ids` are the import IDs of the candidates. `data` is the data source that `source`
# names, read with `arguments`; only one that changes nothing belongs here.
# The arguments may leave out only objects that disagree with an identifying argument.

type "aws_athena_workgroup" { id = self.name }
type "aws_cloudwatch_dashboard" { id = self.dashboard_name }
type "aws_cloudwatch_event_bus" { id = self.name }
type "aws_cognito_user_group" { id = "${self.user_pool_id}/${self.name}" }
type "aws_iam_group" { id = self.name }
type "aws_iam_instance_profile" { id = self.name }
type "aws_key_pair" { id = self.key_name }
type "aws_scheduler_schedule" { id = "${coalesce(self.group_name, "default")}/${self.name}" }
type "aws_scheduler_schedule_group" { id = self.name }

# Its identity and its list resource know only the default bus.
type "aws_cloudwatch_event_rule" {
  id = self.event_bus_name == "default" ? self.name : "${self.event_bus_name}/${self.name}"
}

type "aws_cognito_user_pool" {
  source    = "aws_cognito_user_pools"
  arguments = { name = self.name }
  ids       = data.ids
}

type "aws_cognito_user_pool_client" {
  source    = "aws_cognito_user_pool_clients"
  arguments = { user_pool_id = self.user_pool_id }
  ids       = [for id in data.client_ids : "${self.user_pool_id}/${id}"]
}

type "aws_efs_access_point" {
  source    = "aws_efs_access_points"
  arguments = { file_system_id = self.file_system_id }
  ids       = data.ids
}

type "aws_efs_file_system" {
  source    = "aws_efs_file_system"
  arguments = { creation_token = self.creation_token }
  ids       = [data.id]
}

type "aws_glue_catalog_database" {
  source = "aws_caller_identity"
  id     = "${coalesce(self.catalog_id, data.account_id)}:${self.name}"
}

type "aws_glue_catalog_table" {
  source = "aws_caller_identity"
  id     = "${coalesce(self.catalog_id, data.account_id)}:${self.database_name}:${self.name}"
}

type "aws_sfn_activity" {
  source    = "aws_sfn_activity"
  arguments = { name = self.name }
  id        = data.arn
}

# The AWS provider can list these types itself, but only in its later releases, and
# then it reads every object. Like its listings, these leave out the default VPC and subnets.

type "aws_lb" {
  source = "aws_lbs"
  ids    = data.arns
}

type "aws_lb_listener" {
  source    = "aws_lb_listener"
  arguments = { load_balancer_arn = self.load_balancer_arn, port = self.port }
  ids       = [data.arn]
}

type "aws_lb_target_group" {
  source    = "aws_lb_target_group"
  arguments = { name = self.name }
  ids       = [data.arn]
}

type "aws_security_group" {
  source    = "aws_security_groups"
  arguments = { filter = [{ name = "vpc-id", values = [coalesce(self.vpc_id)] }] }
  ids       = data.ids
}

type "aws_sns_topic" {
  source    = "aws_sns_topic"
  arguments = { name = self.name }
  ids       = [data.arn]
}

type "aws_subnet" {
  source    = "aws_subnets"
  arguments = { filter = [{ name = "vpc-id", values = [self.vpc_id] }, { name = "default-for-az", values = ["false"] }] }
  ids       = data.ids
}

type "aws_vpc" {
  source    = "aws_vpcs"
  arguments = { filter = [{ name = "cidr", values = [coalesce(self.cidr_block)] }, { name = "is-default", values = ["false"] }] }
  ids       = data.ids
}
