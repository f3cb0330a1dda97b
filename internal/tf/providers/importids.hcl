# Import IDs of resource types that do not import by their id attribute,
# in some releases of their provider or in all.
# `self` is the applied state. Each row needs an instance in testdata/.

# API Gateway
aws_api_gateway_authorizer           = "${self.rest_api_id}/${self.id}"
aws_api_gateway_deployment           = "${self.rest_api_id}/${self.id}"
aws_api_gateway_gateway_response     = "${self.rest_api_id}/${self.response_type}"
aws_api_gateway_integration          = "${self.rest_api_id}/${self.resource_id}/${self.http_method}"
aws_api_gateway_integration_response = "${self.rest_api_id}/${self.resource_id}/${self.http_method}/${self.status_code}"
aws_api_gateway_method               = "${self.rest_api_id}/${self.resource_id}/${self.http_method}"
aws_api_gateway_method_response      = "${self.rest_api_id}/${self.resource_id}/${self.http_method}/${self.status_code}"
aws_api_gateway_request_validator    = "${self.rest_api_id}/${self.id}"
aws_api_gateway_resource             = "${self.rest_api_id}/${self.id}"
aws_api_gateway_stage                = "${self.rest_api_id}/${self.stage_name}"
aws_api_gateway_usage_plan_key       = "${self.usage_plan_id}/${self.key_id}"
aws_apigatewayv2_authorizer          = "${self.api_id}/${self.id}"
aws_apigatewayv2_integration         = "${self.api_id}/${self.id}"
aws_apigatewayv2_route               = "${self.api_id}/${self.id}"
aws_apigatewayv2_stage               = "${self.api_id}/${self.name}"

# Auto Scaling
aws_autoscaling_policy   = "${self.autoscaling_group_name}/${self.name}"
aws_autoscaling_schedule = "${self.autoscaling_group_name}/${self.scheduled_action_name}"

# CloudWatch and EventBridge
aws_cloudwatch_event_target            = "${self.event_bus_name}/${self.rule}/${self.target_id}"
aws_cloudwatch_log_metric_filter       = "${self.log_group_name}:${self.name}"
aws_cloudwatch_log_stream              = "${self.log_group_name}:${self.name}"
aws_cloudwatch_log_subscription_filter = "${self.log_group_name}|${self.name}"

# Cognito
aws_cognito_resource_server  = "${self.user_pool_id}|${self.identifier}"
aws_cognito_user_pool_client = "${self.user_pool_id}/${self.id}"

# ECS
aws_ecs_cluster         = self.name
aws_ecs_service         = "${regex("[^/]+$", self.cluster)}/${self.name}"
aws_ecs_task_definition = self.arn

# IAM
aws_iam_group_policy_attachment = "${self.group}/${self.policy_arn}"
aws_iam_role_policy_attachment  = "${self.role}/${self.policy_arn}"
aws_iam_user_group_membership   = "${self.user}/${join("/", self.groups)}"
aws_iam_user_policy_attachment  = "${self.user}/${self.policy_arn}"

# Lambda
aws_lambda_alias      = "${self.function_name}/${self.name}"
aws_lambda_permission = "${join(":", compact([self.function_name, self.qualifier]))}/${self.statement_id}"

# VPC
aws_network_acl_rule                     = "${self.network_acl_id}:${self.rule_number}:${self.protocol}:${self.egress}"
aws_route                                = "${self.route_table_id}_${coalesce(self.destination_cidr_block, self.destination_ipv6_cidr_block, self.destination_prefix_list_id)}"
aws_route_table_association              = "${coalesce(self.subnet_id, self.gateway_id)}/${self.route_table_id}"
aws_vpc_dhcp_options_association         = self.vpc_id
aws_vpc_endpoint_route_table_association = "${self.vpc_endpoint_id}/${self.route_table_id}"

aws_security_group_rule = join("_", compact(flatten([
  self.security_group_id, self.type, self.protocol == "-1" ? "all" : self.protocol, self.from_port, self.to_port,
  coalesce(self.cidr_blocks, []), coalesce(self.ipv6_cidr_blocks, []), coalesce(self.prefix_list_ids, []),
  self.self ? "self" : self.source_security_group_id,
])))

# WAF
aws_wafv2_ip_set  = "${self.id}/${self.name}/${self.scope}"
aws_wafv2_web_acl = "${self.id}/${self.name}/${self.scope}"

# random
random_bytes    = self.base64
random_id       = join(",", compact([self.prefix, self.id]))
random_integer  = join(",", compact([self.result, self.min, self.max, self.seed]))
random_password = self.result

# time
time_offset = join(",", [
  for part in [self.base_rfc3339, self.offset_years, self.offset_months, self.offset_days, self.offset_hours, self.offset_minutes, self.offset_seconds] :
  part == null ? "" : part
])

time_rotating = (
  can(coalesce(self.rotation_years, self.rotation_months, self.rotation_days, self.rotation_hours, self.rotation_minutes))
  ? join(",", [
    for part in [self.rfc3339, self.rotation_years, self.rotation_months, self.rotation_days, self.rotation_hours, self.rotation_minutes] :
    part == null ? "" : part
  ])
  : "${self.rfc3339},${self.rotation_rfc3339}"
)

time_sleep = join(",", [for part in [self.create_duration, self.destroy_duration] : part == null ? "" : part])
