settings {
  # The ARN of a policy that AWS manages is the same in every account, so an ARN needs an account here.
  unique_names = join("|", [
    "^arn:[^:]*:[^:]*:[^:]*:\\d{12}:", "^arn:[^:]*:s3:::", "^https?://", "^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$",
    "^[a-z-]+-[0-9a-f]{17}$", "^(vpc|subnet|sgr?|rtb|acl|igw|eni|i|vol|pcx|eipalloc|dopt|vpce|nat|pl|fs)-[0-9a-f]{8}$",
  ])

  # A type's second word is its service, unless it is listed here.
  services = {
    ec2 = [
      "ami", "customer", "default", "ebs", "egress", "eip", "flow", "instance", "internet", "key", "launch", "main",
      "nat", "network", "placement", "route", "security", "spot", "subnet", "volume", "vpc", "vpn",
    ]
    lb  = ["alb"]
    rds = ["db"]
    elb = ["load", "proxy"]
  }
}

scope "region" { value = first(self.region, element(split(":", "${self.arn}:::"), 3)) }
scope "account" {
  value             = replace(element(split(":", "${self.arn}::::"), 4), "^\\D.*", "")
  by_provider_block = true
}

function "after" {
  params = [separator, text]
  result = replace(text, "^.*${separator}", "")
}

function "protocol" {
  params = [name]
  result = lookup({ "all" = "-1", "6" = "tcp", "17" = "udp", "1" = "icmp", "58" = "icmpv6" }, lower(name), lower(name))
}

# Only these four protocols have ports.
function "ports" {
  params = [name, from, to]
  result = contains(["tcp", "udp", "icmp", "icmpv6"], protocol(name)) ? "${protocol(name)} ${from} ${to}" : protocol(name)
}

# These adopt what AWS made. Destroying one leaves the object as it is, and creating one first empties it.
like "aws_security_group" "aws_default_security_group" { adopts = { name = "default", vpc_id = self.vpc_id } }
like "aws_network_acl" "aws_default_network_acl" { adopts = { id = self.default_network_acl_id } }
like "aws_route_table" "aws_default_route_table" { adopts = { id = self.default_route_table_id } }

like "aws_s3_object" "aws_s3_bucket_object" {}
like "aws_s3_object" "aws_s3_object_copy" {}

# A plan does not show which objects a stack holds.
generic "aws_cloudformation_stack" {}
generic "aws_cloudformation_stack_instances" {}
generic "aws_cloudformation_stack_set_instance" {}
generic "aws_serverlessapplicationrepository_cloudformation_stack" {}
generic "aws_servicecatalog_provisioned_product" {}

generic "aws_cloudcontrolapi_resource" { names = [self.id] }

# Security groups

aws_security_group = ["security group", self.id]

aws_vpc_security_group_ingress_rule = [
  ["security group rule", self.id, "rule"],
  [
    "security group", self.security_group_id, "ingress", ports(self.ip_protocol, self.from_port, self.to_port),
    first(self.cidr_ipv4, self.cidr_ipv6, self.prefix_list_id, after("/", self.referenced_security_group_id)),
  ],
]

aws_vpc_security_group_egress_rule = [
  ["security group rule", self.id, "rule"],
  [
    "security group", self.security_group_id, "egress", ports(self.ip_protocol, self.from_port, self.to_port),
    first(self.cidr_ipv4, self.cidr_ipv6, self.prefix_list_id, after("/", self.referenced_security_group_id)),
  ],
]

aws_security_group_rule = [
  ["security group rule", self.security_group_rule_id, "rule"],
  [
    "security group", self.security_group_id, self.type, ports(self.protocol, self.from_port, self.to_port),
    all(
      self.cidr_blocks, self.ipv6_cidr_blocks, self.prefix_list_ids, after("/", self.source_security_group_id),
      self.self == true ? self.security_group_id : "",
    ),
  ],
]

inline "aws_security_group" "ingress" {
  at     = ["security group", self.id, "ingress"]
  each   = [
    ports(each.protocol, each.from_port, each.to_port),
    all(
      each.cidr_blocks, each.ipv6_cidr_blocks, each.prefix_list_ids,
      [for group in all(each.security_groups) : after("/", group)], each.self == true ? self.id : "",
    ),
  ]
  detail = each.description
}
inline "aws_security_group" "egress" {
  at     = ["security group", self.id, "egress"]
  each   = [
    ports(each.protocol, each.from_port, each.to_port),
    all(
      each.cidr_blocks, each.ipv6_cidr_blocks, each.prefix_list_ids,
      [for group in all(each.security_groups) : after("/", group)], each.self == true ? self.id : "",
    ),
  ]
  detail = each.description
}
inline "aws_vpc_security_group_rules_exclusive" "ingress_rule_ids" {
  at   = ["security group", self.security_group_id, "ingress"]
  each = [each]
  also = ["security group rule", each, "rule"]
}
inline "aws_vpc_security_group_rules_exclusive" "egress_rule_ids" {
  at   = ["security group", self.security_group_id, "egress"]
  each = [each]
  also = ["security group rule", each, "rule"]
}

# Networks

aws_vpc                             = ["vpc", self.id]
aws_vpc_dhcp_options_association    = ["vpc", self.vpc_id, "dhcp options"]
aws_vpc_ipv4_cidr_block_association = ["vpc", self.vpc_id, "range", self.cidr_block]
aws_main_route_table_association    = ["vpc", self.vpc_id, "main route table"]
aws_subnet                          = ["subnet", self.id]
aws_internet_gateway                = ["gateway", self.id]
aws_internet_gateway_attachment     = ["gateway", self.internet_gateway_id, "vpc"]
aws_nat_gateway                     = ["nat gateway", self.id]
aws_eip                             = ["address", self.id]
aws_eip_association                 = ["address", self.allocation_id, "association"]
aws_network_acl                     = ["network acl", self.id]
aws_network_acl_rule                = ["network acl", self.network_acl_id, self.egress == true ? "egress" : "ingress", self.rule_number]
aws_route_table                     = ["route table", self.id]
aws_ec2_managed_prefix_list         = ["prefix list", self.id]
aws_ec2_managed_prefix_list_entry   = ["prefix list", self.prefix_list_id, "entry", self.cidr]
aws_vpc_endpoint                    = ["endpoint", self.id]
aws_vpc_endpoint_policy             = ["endpoint", self.vpc_endpoint_id, "policy"]

aws_vpc_endpoint_route_table_association    = ["endpoint", self.vpc_endpoint_id, "route table", self.route_table_id]
aws_vpc_endpoint_subnet_association         = ["endpoint", self.vpc_endpoint_id, "subnet", self.subnet_id]
aws_vpc_endpoint_security_group_association = ["endpoint", self.vpc_endpoint_id, "group", self.security_group_id]
aws_vpn_gateway_route_propagation           = ["route table", self.route_table_id, "propagation", self.vpn_gateway_id]

aws_route = [
  "route table", self.route_table_id, "route",
  first(self.destination_cidr_block, self.destination_ipv6_cidr_block, self.destination_prefix_list_id),
]

aws_route_table_association = [["subnet", self.subnet_id, "route table"], ["gateway", self.gateway_id, "route table"]]

aws_network_acl_association = [
  ["subnet", self.subnet_id, "network acl"], ["network acl", self.network_acl_id, "subnet", self.subnet_id],
]

inline "aws_internet_gateway" "vpc_id" { at = ["gateway", self.id, "vpc"] }
inline "aws_eip" "instance" { at = ["address", self.id, "association"] }
inline "aws_eip" "network_interface" { at = ["address", self.id, "association"] }
inline "aws_vpc_endpoint" "policy" { at = ["endpoint", self.id, "policy"] }
inline "aws_network_acl" "ingress" {
  at     = ["network acl", self.id, "ingress"]
  each   = [each.rule_no]
  detail = each
}
inline "aws_network_acl" "egress" {
  at     = ["network acl", self.id, "egress"]
  each   = [each.rule_no]
  detail = each
}
inline "aws_network_acl" "subnet_ids" {
  at   = ["network acl", self.id, "subnet"]
  each = [each]
  also = ["subnet", each, "network acl"]
}
inline "aws_route_table" "route" {
  at     = ["route table", self.id, "route"]
  each   = [first(each.cidr_block, each.ipv6_cidr_block, each.destination_prefix_list_id)]
  detail = each
}
inline "aws_route_table" "propagating_vgws" {
  at   = ["route table", self.id, "propagation"]
  each = [each]
}
inline "aws_ec2_managed_prefix_list" "entry" {
  at     = ["prefix list", self.id, "entry"]
  each   = [each.cidr]
  detail = each
}
inline "aws_vpc_endpoint" "route_table_ids" {
  at   = ["endpoint", self.id, "route table"]
  each = [each]
}
inline "aws_vpc_endpoint" "subnet_ids" {
  at   = ["endpoint", self.id, "subnet"]
  each = [each]
}
inline "aws_vpc_endpoint" "security_group_ids" {
  at   = ["endpoint", self.id, "group"]
  each = [each]
}

# Instances and load balancers

aws_instance                        = ["instance", self.id]
aws_ebs_volume                      = ["volume", self.id]
aws_volume_attachment               = ["instance", self.instance_id, "volume", self.volume_id]
aws_network_interface               = ["interface", self.id]
aws_network_interface_sg_attachment = ["interface", self.network_interface_id, "group", self.security_group_id]
aws_autoscaling_group               = ["scaling group", self.name]
aws_elb                             = ["classic balancer", self.name]
aws_elb_attachment                  = ["classic balancer", self.elb, "instance", self.instance]

aws_autoscaling_attachment = [
  "scaling group", self.autoscaling_group_name, self.elb == "" ? "target group" : "balancer",
  first(self.elb, self.lb_target_group_arn),
]

deletes "aws_instance" {
  paths = [
    ["interface", self.primary_network_interface_id],
    [
      "volume",
      [for d in all(self.root_block_device, self.ebs_block_device) : d.volume_id if d.delete_on_termination == true],
    ],
  ]
}

inline "aws_instance" "vpc_security_group_ids" {
  at   = ["interface", self.primary_network_interface_id, "group"]
  each = [each]
}
inline "aws_instance" "ebs_block_device" {
  at   = ["instance", self.id, "volume"]
  each = [each.volume_id]
}
inline "aws_network_interface" "security_groups" {
  at   = ["interface", self.id, "group"]
  each = [each]
}
inline "aws_autoscaling_group" "target_group_arns" {
  at   = ["scaling group", self.name, "target group"]
  each = [each]
}
inline "aws_autoscaling_group" "load_balancers" {
  at   = ["scaling group", self.name, "balancer"]
  each = [each]
}
inline "aws_elb" "instances" {
  at   = ["classic balancer", self.name, "instance"]
  each = [each]
}

# IAM

aws_iam_role               = ["role", self.name]
aws_iam_user               = ["user", self.name]
aws_iam_group              = ["group", self.name]
aws_iam_policy             = [["policy", self.arn], ["policy name", self.name]]
aws_iam_role_policy        = ["role", self.role, "inline policy", self.name]
aws_iam_user_policy        = ["user", self.user, "inline policy", self.name]
aws_iam_group_policy       = ["group", self.group, "inline policy", self.name]
aws_iam_access_key         = ["user", self.user, "access key", self.id]
aws_iam_user_login_profile = ["user", self.user, "login"]
aws_iam_instance_profile   = [["instance profile", self.name], ["role", self.role, "instance profile", self.name]]

aws_iam_role_policy_attachment = [
  ["role", self.role, "policy", self.policy_arn], ["policy", self.policy_arn, "role", self.role],
]

aws_iam_user_policy_attachment = [
  ["user", self.user, "policy", self.policy_arn], ["policy", self.policy_arn, "user", self.user],
]

aws_iam_group_policy_attachment = [
  ["group", self.group, "policy", self.policy_arn], ["policy", self.policy_arn, "group", self.group],
]

aws_iam_policy_attachment = [
  ["role", all(self.roles), "policy", self.policy_arn], ["policy", self.policy_arn, "role", all(self.roles)],
  ["user", all(self.users), "policy", self.policy_arn], ["policy", self.policy_arn, "user", all(self.users)],
  ["group", all(self.groups), "policy", self.policy_arn], ["policy", self.policy_arn, "group", all(self.groups)],
]

aws_iam_group_membership = [
  ["group", self.group, "user", all(self.users)], ["user", all(self.users), "group", self.group],
]

aws_iam_user_group_membership = [
  ["group", all(self.groups), "user", self.user], ["user", self.user, "group", all(self.groups)],
]

inline "aws_iam_role" "inline_policy" {
  at     = ["role", self.name, "inline policy"]
  each   = [each.name]
  detail = each.policy
}
inline "aws_iam_role" "managed_policy_arns" {
  at   = ["role", self.name, "policy"]
  each = [each]
}
inline "aws_iam_group_membership" "users" {
  at   = ["group", self.group, "user"]
  each = [each]
}
inline "aws_iam_policy_attachment" "roles" {
  at   = ["policy", self.policy_arn, "role"]
  each = [each]
}
inline "aws_iam_role_policies_exclusive" "policy_names" {
  at   = ["role", self.role_name, "inline policy"]
  each = [each]
}
inline "aws_iam_role_policy_attachments_exclusive" "policy_arns" {
  at   = ["role", self.role_name, "policy"]
  each = [each]
}
inline "aws_iam_policy_attachment" "users" {
  at   = ["policy", self.policy_arn, "user"]
  each = [each]
}
inline "aws_iam_user_policies_exclusive" "policy_names" {
  at   = ["user", self.user_name, "inline policy"]
  each = [each]
}
inline "aws_iam_user_policy_attachments_exclusive" "policy_arns" {
  at   = ["user", self.user_name, "policy"]
  each = [each]
}
inline "aws_iam_policy_attachment" "groups" {
  at   = ["policy", self.policy_arn, "group"]
  each = [each]
}
inline "aws_iam_group_policies_exclusive" "policy_names" {
  at   = ["group", self.group_name, "inline policy"]
  each = [each]
}
inline "aws_iam_group_policy_attachments_exclusive" "policy_arns" {
  at   = ["group", self.group_name, "policy"]
  each = [each]
}

# S3

# The provider drops a leading "./" or "/" from a key, and reads several slashes as one.
function "object_key" {
  params = [key]
  result = replace(replace(key, "^(\\./)?/*", ""), "/+", "/")
}

aws_s3_bucket                                      = ["bucket", self.bucket]
aws_s3_object                                      = ["bucket", self.bucket, "object", object_key(self.key)]
aws_s3_bucket_accelerate_configuration             = ["bucket", self.bucket, "acceleration"]
aws_s3_bucket_acl                                  = ["bucket", self.bucket, "acl"]
aws_s3_bucket_cors_configuration                   = ["bucket", self.bucket, "cors"]
aws_s3_bucket_lifecycle_configuration              = ["bucket", self.bucket, "lifecycle"]
aws_s3_bucket_logging                              = ["bucket", self.bucket, "logging"]
aws_s3_bucket_notification                         = ["bucket", self.bucket, "notification"]
aws_s3_bucket_object_lock_configuration            = ["bucket", self.bucket, "object lock"]
aws_s3_bucket_ownership_controls                   = ["bucket", self.bucket, "ownership"]
aws_s3_bucket_policy                               = ["bucket", self.bucket, "policy"]
aws_s3_bucket_public_access_block                  = ["bucket", self.bucket, "public access"]
aws_s3_bucket_replication_configuration            = ["bucket", self.bucket, "replication"]
aws_s3_bucket_request_payment_configuration        = ["bucket", self.bucket, "payer"]
aws_s3_bucket_server_side_encryption_configuration = ["bucket", self.bucket, "encryption"]
aws_s3_bucket_versioning                           = ["bucket", self.bucket, "versioning"]
aws_s3_bucket_website_configuration                = ["bucket", self.bucket, "website"]
aws_s3_bucket_analytics_configuration              = ["bucket", self.bucket, "analytics", self.name]
aws_s3_bucket_intelligent_tiering_configuration    = ["bucket", self.bucket, "tiering", self.name]
aws_s3_bucket_inventory                            = ["bucket", self.bucket, "inventory", self.name]
aws_s3_bucket_metric                               = ["bucket", self.bucket, "metric", self.name]

inline "aws_s3_bucket" "acceleration_status" { at = ["bucket", self.bucket, "acceleration"] }
inline "aws_s3_bucket" "acl" { at = ["bucket", self.bucket, "acl"] }
inline "aws_s3_bucket" "grant" { at = ["bucket", self.bucket, "acl"] }
inline "aws_s3_bucket" "cors_rule" { at = ["bucket", self.bucket, "cors"] }
inline "aws_s3_bucket" "lifecycle_rule" { at = ["bucket", self.bucket, "lifecycle"] }
inline "aws_s3_bucket" "logging" { at = ["bucket", self.bucket, "logging"] }
inline "aws_s3_bucket" "object_lock_configuration" { at = ["bucket", self.bucket, "object lock"] }
inline "aws_s3_bucket" "policy" { at = ["bucket", self.bucket, "policy"] }
inline "aws_s3_bucket" "replication_configuration" { at = ["bucket", self.bucket, "replication"] }
inline "aws_s3_bucket" "request_payer" { at = ["bucket", self.bucket, "payer"] }
inline "aws_s3_bucket" "server_side_encryption_configuration" { at = ["bucket", self.bucket, "encryption"] }
inline "aws_s3_bucket" "versioning" { at = ["bucket", self.bucket, "versioning"] }
inline "aws_s3_bucket" "website" { at = ["bucket", self.bucket, "website"] }

# Queues, topics and events

aws_sqs_queue                        = ["queue", self.name]
aws_sqs_queue_policy                 = ["queue", after("/", self.queue_url), "policy"]
aws_sqs_queue_redrive_policy         = ["queue", after("/", self.queue_url), "redrive"]
aws_sqs_queue_redrive_allow_policy   = ["queue", after("/", self.queue_url), "redrive allow"]
aws_sns_topic                        = ["topic", self.name]
aws_sns_topic_policy                 = ["topic", after(":", self.arn), "policy"]
aws_sns_topic_data_protection_policy = ["topic", after(":", self.arn), "data protection"]
aws_sns_topic_subscription           = ["topic", after(":", self.topic_arn), "subscription", self.protocol, self.endpoint]

aws_cloudwatch_event_rule = ["event rule", "${after("/", first(self.event_bus_name, "default"))}/${self.name}"]

aws_cloudwatch_event_target = [
  "event rule", "${after("/", first(self.event_bus_name, "default"))}/${self.rule}", "target", self.target_id,
]

inline "aws_sqs_queue" "policy" { at = ["queue", self.name, "policy"] }
inline "aws_sqs_queue" "redrive_policy" { at = ["queue", self.name, "redrive"] }
inline "aws_sqs_queue" "redrive_allow_policy" { at = ["queue", self.name, "redrive allow"] }
inline "aws_sns_topic" "policy" { at = ["topic", self.name, "policy"] }

# Keys, secrets, logs, images, functions and tables

aws_kms_key                            = ["key", self.id]
aws_kms_key_policy                     = ["key", after("/", self.key_id), "policy"]
aws_secretsmanager_secret              = [["secret", self.arn], ["secret name", self.name]]
aws_secretsmanager_secret_policy       = ["secret", self.secret_arn, "policy"]
aws_cloudwatch_log_group               = ["log group", self.name]
aws_cloudwatch_log_stream              = ["log group", self.log_group_name, "stream", self.name]
aws_cloudwatch_log_metric_filter       = ["log group", self.log_group_name, "metric filter", self.name]
aws_cloudwatch_log_subscription_filter = ["log group", self.log_group_name, "subscription", self.name]
aws_ecr_repository                     = ["repository", self.name]
aws_ecr_repository_policy              = ["repository", self.repository, "policy"]
aws_ecr_lifecycle_policy               = ["repository", self.repository, "lifecycle"]
aws_lambda_function                    = ["function", after(":", self.function_name)]
aws_lambda_alias                       = ["function", after(":", self.function_name), "version", self.name]
aws_dynamodb_table                     = ["table", self.name]

aws_lambda_permission = [
  "function", after(":", self.function_name), "version", self.qualifier, "permission", self.statement_id,
]

aws_lambda_function_url = ["function", after(":", self.function_name), "version", self.qualifier, "url"]

inline "aws_kms_key" "policy" { at = ["key", self.id, "policy"] }
inline "aws_secretsmanager_secret" "policy" { at = ["secret", self.arn, "policy"] }

# Route 53

aws_route53_zone             = ["zone", self.zone_id]
aws_route53_zone_association = ["zone", self.zone_id, "vpc", self.vpc_id]

inline "aws_route53_zone" "vpc" {
  at   = ["zone", self.zone_id, "vpc"]
  each = [each.vpc_id]
}
