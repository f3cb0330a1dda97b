skip = [
  # Other names for a type, and types that take over what AWS made, except for the default network ACL.
  "aws_alb", "aws_alb_*", "aws_default_[rsv]*", "aws_s3_bucket_object", "aws_s3_object_copy", "aws_elasticsearch_*",
  "aws_ami_copy", "aws_ami_from_instance", "aws_ebs_snapshot_copy", "aws_ebs_snapshot_import", "aws_ebs_volume_copy",
  "aws_spot_instance_request", "aws_*_accepter", "aws_acm_certificate_validation", "aws_cloudcontrolapi_resource",

  # Older or wider forms of the resources that are listed one by one.
  "aws_*_exclusive", "aws_security_group_rule", "aws_iam_policy_attachment", "aws_iam_group_membership",

  # The parent's own arguments hold these, and most configurations write them there.
  "aws_*_tag", "aws_autoscaling_attachment", "aws_dynamodb_global_secondary_index", "aws_ec2_instance_state",
  "aws_ec2_managed_prefix_list_entry", "aws_eip_association", "aws_internet_gateway_attachment",
  "aws_main_route_table_association", "aws_rds_instance_state", "aws_route53_zone_association",
  "aws_vpc_endpoint_policy", "aws_vpc_endpoint_private_dns", "aws_vpc_endpoint_*_association",
  "aws_vpc_peering_connection_options", "aws_wafv2_web_acl_rule", "aws_api_gateway_rest_api_policy",
  "aws_api_gateway_rest_api_put", "aws_lambda_invocation", "aws_autoscaling_traffic_source_attachment",

  # AWS makes one for each account, standard or job.
  "aws_glue_catalog", "aws_securityhub_standards_control", "aws_sagemaker_*_job",
]

unused = ["AWSOrganizationsNotInUseException", "is not subscribed to AWS Security Hub"]

owners_source = "aws_resourcegroupstaggingapi_resources"

on_request = ["aws_s3_object", "aws_ebs_snapshot"]

function "filter" {
  params = [name, value]
  result = { name = name, values = [value] }
}

function "last" {
  params = [text]
  result = regex("[^/:]*$", text)
}

# A set of texts, in which can(SET[TEXT]) is quick.
function "set" {
  params = [texts]
  result = { for text in distinct(texts) : text => true }
}

fact "account" {
  source = "aws_caller_identity"
  value  = data.account_id
}

fact "region" {
  source = "aws_region"
  value  = try(data.region, data.name)
}

# The data source gives the regions that are enabled for the account. An emulator gives those of all partitions,
# enabled or not, and cannot serve them all. Of those, only the ones that every account has are asked.
regions {
  source = "aws_regions"
  ids = [
    for name in data.names : name
    if !(contains(data.names, "us-east-1") && contains(data.names, "cn-north-1")) ||
    matches("^(us-(east|west)-[12]|(ca|eu)-central-1|sa-east-1|eu-(west-[123]|north-1)|ap-(south-1|northeast-[123]|southeast-[12]))$", name)
  ]

  account = fact.account
  own     = fact.region

  # The ARN of a global object has no region.
  global = id != "" ? matches("^arn:[^:]*:[^:]*::", id) : matches(
    "^aws_(budgets|cloudfront|globalaccelerator|iam|organizations|route53|s3_account|s3_bucket|shield|waf)_", type,
  ) && !matches("^aws_route53_resolver_", type)

  argument         = "region"
  import_separator = "@"
}

# ARNs

# The provider hides the tags that begin with "aws:" from a resource, but not from this data source.
# A fault in one service can fail the call for all.
fact "tagged" {
  source = "aws_resourcegroupstaggingapi_resources"
  value = {
    for arn, tags in { for r in coalesce(data.resource_tag_mapping_list, []) : r.resource_arn => r.tags... } : arn => tags[0]
  }

  in_parts = [
    for group in [
      ["cloudformation:stack"], ["ec2"], ["elasticfilesystem", "fsx", "backup"], ["states:stateMachine", "events"],
      ["acm", "appsync", "athena", "firehose", "glue", "kinesis"], ["rds", "elasticache", "dms"],
      ["ses", "ssm", "cloudfront", "kafka", "sagemaker", "servicecatalog", "vpc-lattice", "dynamodb"],
      ["s3", "sns", "sqs", "kms", "lambda", "logs", "secretsmanager", "elasticloadbalancing"],
      ["iam", "route53"], ["apigateway", "cloudwatch", "cognito-idp", "ecr", "eks"], ["autoscaling"],
    ] : { resource_type_filters = group }
  ]

  # The stacks are needed for every object. One that has no ARN can be among the owned only by an EC2 ID.
  covers = length([
    for service in ["cloudformation", try(split(":", id)[2], "ec2")] : service
    if !contains([for filter in flatten(parts[*].resource_type_filters) : split(":", filter)[0]], service)
  ]) == 0
}

global_ids {
  pattern = "^arn:[\\w-]+:(?P<service>[\\w-]+):(?P<scope>[\\w-]*:\\d*):/?(?:(?P<kind>[\\w-]+)[:/])?(?P<name>[^*\\s]+)$"
  scopes  = ["${fact.region}:${fact.account}", ":${fact.account}"]

  # A stack that has no tags of its own is known only from those of its resources.
  ids = flatten([for arn, tags in fact.tagged : [arn, try(tags["aws:cloudformation:stack-id"], "")]])

  import_ids = (
    service == "wafv2" ? [format("%[4]s/%[3]s/%[1]s", concat([kind == "global" ? "CLOUDFRONT" : "REGIONAL"], split("/", name))...)] :
    service == "glue" && contains(["database", "table", "connection"], kind) ? ["${last(scope)}:${replace(name, "/", ":")}"] :
    [name, id, last(name), regex("^[^/:]*", name), "/${name}"]
  )

  services = {
    "acm-pca"          = ["acmpca"]
    airflow            = ["mwaa"]
    apigateway         = ["api_gateway", "apigatewayv2"]
    aoss               = ["opensearchserverless"]
    aps                = ["prometheus"]
    "cognito-identity" = ["cognito"]
    "cognito-idp"      = ["cognito"]
    directconnect      = ["dx"]
    ds                 = ["directory_service"]
    ec2                = ["", "ec2", "ebs", "vpc"]
    elasticfilesystem  = ["efs"]
    elasticmapreduce   = ["emr"]
    es                 = ["opensearch"]
    events             = ["cloudwatch_event"]
    firehose           = ["kinesis_firehose"]
    kafka              = ["msk"]
    logs               = ["cloudwatch_log", "cloudwatch"]
    rds                = ["db", "rds"]
    servicediscovery   = ["service_discovery"]
    ses                = ["sesv2"]
    states             = ["sfn"]

    elasticloadbalancing = ["lb"]
  }

  types = {
    "cloudtrail:trail"                  = ["aws_cloudtrail"]
    "cloudwatch:alarm"                  = ["aws_cloudwatch_composite_alarm"]
    "ec2:elastic-ip"                    = ["aws_eip"]
    "ec2:image"                         = ["aws_ami"]
    "ec2:security-group-rule"           = ["aws_vpc_security_group_ingress_rule"]
    "ec2:transit-gateway-attachment"    = ["aws_ec2_transit_gateway_vpc_attachment"]
    "ec2:vpc-flow-log"                  = ["aws_flow_log"]
    "ec2:vpc-peering-connection"        = ["aws_vpc_peering_connection"]
    "elasticloadbalancing:loadbalancer" = ["aws_lb", "aws_elb"]
    "iam:oidc-provider"                 = ["aws_iam_openid_connect_provider"]
    "lambda:layer"                      = ["aws_lambda_layer_version"]
    "rds:cluster-pg"                    = ["aws_rds_cluster_parameter_group"]
    "rds:db"                            = ["aws_db_instance", "aws_rds_cluster_instance"]
    "rds:es"                            = ["aws_db_event_subscription"]
    "rds:og"                            = ["aws_db_option_group"]
    "rds:pg"                            = ["aws_db_parameter_group"]
    "rds:subgrp"                        = ["aws_db_subnet_group"]
    "route53:hostedzone"                = ["aws_route53_zone"]
    "s3:"                               = ["aws_s3_bucket"]
    "sns:"                              = ["aws_sns_topic"]
    "sqs:"                              = ["aws_sqs_queue"]
    "wafv2:global" = [
      "aws_wafv2_web_acl", "aws_wafv2_ip_set", "aws_wafv2_rule_group", "aws_wafv2_regex_pattern_set",
    ]
    "wafv2:regional" = [
      "aws_wafv2_web_acl", "aws_wafv2_ip_set", "aws_wafv2_rule_group", "aws_wafv2_regex_pattern_set",
    ]
  }
}

# What other services own

# An ARN without its region and account, which a provider that does not ask for its account's ID leaves out.
function "local" {
  params = [arn]
  result = replace(arn, "/^arn:[^:]*:([^:]*):[^:]*:[^:]*:/", "$1:")
}

function "owner" {
  params = [tags]
  result = try(
    "the CloudFormation stack ${tags["aws:cloudformation:stack-name"]}",
    "the Auto Scaling group ${tags["aws:autoscaling:groupName"]}",
    "the EKS cluster ${tags["aws:eks:cluster-name"]}",
    "the EKS cluster ${tags["eks:eks-cluster-name"]}",
    "the EKS node group ${tags["eks:nodegroup-name"]}",
    "the ECS service ${tags["aws:ecs:serviceName"]}",
    "the EMR cluster ${tags["aws:elasticmapreduce:job-flow-id"]}",
    "the fleet ${tags["aws:ec2:fleet-id"]}",
    "the fleet ${tags["aws:ec2spot:fleet-request-id"]}",
    "the Elastic Beanstalk environment ${tags["elasticbeanstalk:environment-name"]}",
    "the Kubernetes cluster ${tags["elbv2.k8s.aws/cluster"]}",
    "the Kubernetes service ${tags["kubernetes.io/service-name"]}",
    "the Kubernetes volume ${tags["kubernetes.io/created-for/pv/name"]}",
    "the Karpenter node pool ${tags["karpenter.sh/nodepool"]}",
    "the service ${tags["aws:secretsmanager:owningService"]}",
    "",
  )
}

# An EC2 object is entered by its ID, since not all of those have an ARN.
fact "owners" {
  value = {
    for arn, tags in fact.tagged : (matches("^arn:[^:]*:ec2:", arn) ? last(arn) : local(arn)) => owner(tags)...
    if owner(tags) != ""
  }
}

set_aside "service" {
  when   = owner(tags) != ""
  reason = "${owner(tags)} owns it"
}

set_aside "service" {
  types  = ["aws_cloudformation_stack"]
  reason = "CloudFormation manages it"
}

set_aside "service" {
  when   = can(fact.owners[local(self.arn)]) || can(fact.owners[self.id])
  reason = "${try(fact.owners[local(self.arn)], fact.owners[self.id])[0]} owns it"

  every_region = true
}

# Many of a stack's resources get no tags. Its template gives their names, or the start of the generated ones.
function "stack_variable" {
  params = [stack, name]
  result = try(
    stack.parameters[name], { "AWS::StackName" = stack.name }[name],
    split(":", stack.id)[{ "AWS::Partition" = 1, "AWS::Region" = 3, "AWS::AccountId" = 4 }[name]],
  )
}

function "stack_text" {
  params = [stack, value]
  result = join("", [
    for part in regexall("\\$\\{[^}]*\\}|[^$]+", try(value["Fn::Sub"], value.Ref, value)) :
    try(stack_variable(stack, replace(part, "/^\\$\\{|\\}$/", "")), part)
  ])
}

# YAML's !Join is decoded as its bare arguments. A zone's name may end in a dot.
function "stack_name" {
  params = [stack, value]
  result = trimsuffix(try(
    join(try(value["Fn::Join"], value)[0], [for part in try(value["Fn::Join"], value)[1] : stack_text(stack, part)]),
    stack_text(stack, value),
  ), ".")
}

function "stack_keys" {
  params = [stack, logical_id, kind, properties]
  result = concat(
    ["generated ${stack.name}-${logical_id}"],
    [
      for key, value in properties : try("${kind} ${stack_name(stack, value)}", "")
      if matches("Name$|Identifier$|^Family$", key) && matches(replace(key, "/Name$|Identifier$|^Family$/", ""), kind) &&
      (key != "FunctionName" || kind == "Function")
    ],
  )
}

fact "stack_names" {
  from = "aws_cloudformation_stack"
  value = {
    for key in distinct(flatten([
      for logical_id, r in try(yamldecode(from.template_body).Resources, {}) :
      try(stack_keys(from, logical_id, last(r.Type), try(r.Properties, {})), [])
    ])) : lower(key) => from.name
  }
}

# CloudFormation's kind is the last one to three words of the type, as "SecurityGroup" is.
function "stack_of" {
  params = [names, type, name]
  result = try(
    names[lower("generated ${regex("^(.+)-[0-9A-Za-z]{12,13}(?:\\.fifo)?$", name)[0]}")],
    names[lower("${regex("[^_]+$", type)} ${name}")],
    names[lower("${join("", regex("([^_]+)_([^_]+)$", type))} ${name}")],
    names[lower("${join("", regex("([^_]+)_([^_]+)_([^_]+)$", type))} ${name}")],
    names[lower("${ { aws_lb = "loadbalancer", aws_iam_policy = "managedpolicy", aws_route53_zone = "hostedzone" }[type]} ${name}")],
    "",
  )
}

set_aside "service" {
  when   = length(fact.stack_names) == 0 ? false : stack_of(fact.stack_names, type, name) != ""
  reason = "the CloudFormation stack ${stack_of(fact.stack_names, type, name)} owns it"

  every_region = true
}

set_aside "service" {
  when   = matches("^[A-Za-z][\\w-]*-[A-Z][A-Za-z0-9]+-[A-Z0-9]{12,13}$", name) && matches("[A-Z][^-]*$", name)
  reason = "its name has the form that CloudFormation generates"
}

set_aside "service" {
  when   = matches("^\\d{12}$", self.owner_id) && self.owner_id != fact.account
  reason = "the account ${self.owner_id} owns it"
}

# Networks

fact "default_vpcs" {
  source    = "aws_vpcs"
  arguments = { filter = [filter("is-default", "true")] }
  value     = data.ids
}

fact "default_subnets" {
  source    = "aws_subnets"
  arguments = { filter = [filter("default-for-az", "true")] }
  value     = data.ids
}

fact "main_route_tables" {
  source    = "aws_route_tables"
  arguments = { filter = [filter("association.main", "true")] }
  value     = data.ids
}

# The provider's listing skips, with no error, a VPC of which it cannot read a part.
type "aws_vpc" {
  list {
    source = "aws_vpcs"
    ids    = data.ids
  }
}

set_aside "cloud" {
  types  = ["aws_vpc"]
  when   = contains(fact.default_vpcs, self.id)
  reason = "it is the default VPC"
  open   = true
}

set_aside "cloud" {
  types  = ["aws_subnet"]
  when   = contains(fact.default_subnets, self.id)
  reason = "it is a default subnet"
  open   = true
}

type "aws_internet_gateway" {
  list {
    fallback  = true
    from      = "aws_vpc"
    source    = "aws_internet_gateway"
    arguments = { filter = [filter("attachment.vpc-id", from.id)] }
    ids       = [data.id]
  }
}

# A person who has replaced the gateway has usually named the new one.
set_aside "cloud" {
  types  = ["aws_internet_gateway"]
  when   = contains(fact.default_vpcs, self.vpc_id) && length(tags) == 0
  reason = "it is the gateway of the default VPC"
}

# The provider's listing leaves out the main tables, to which a person may have added routes.
type "aws_route_table" {
  list {
    source = "aws_route_tables"
    ids    = data.ids
  }
}

set_aside "cloud" {
  types  = ["aws_route_table"]
  when   = contains(fact.main_route_tables, self.id)
  reason = "it is the main route table, which AWS makes with each VPC"
  open   = true
}

type "aws_route" {
  name = coalesce(self.destination_cidr_block, self.destination_ipv6_cidr_block, self.destination_prefix_list_id)
  list {
    ids = [
      for r in parent.route :
      "${parent.id}_${coalesce(r.cidr_block, r.ipv6_cidr_block, r.destination_prefix_list_id)}"
    ]
  }
}

set_aside "cloud" {
  types = ["aws_route"]
  when = (
    self.destination_cidr_block == "0.0.0.0/0" && matches("^igw-", self.gateway_id) &&
    contains(fact.default_vpcs, parent.vpc_id) && contains(fact.main_route_tables, parent.id)
  )
  reason = "it is the default VPC's route to the internet"
}

type "aws_route_table_association" {
  name = coalesce(self.subnet_id, self.gateway_id)
  keep = can(coalesce(self.subnet_id, self.gateway_id))
  list { arguments = { route_table_id = parent.id } }
  list {
    fallback  = true
    source    = "aws_route_table"
    arguments = { route_table_id = parent.id }
    ids       = [for a in data.associations : "${coalesce(a.subnet_id, a.gateway_id)}/${parent.id}" if !a.main]
  }
}

type "aws_security_group" {
  list {
    source = "aws_security_groups"
    ids    = data.ids
  }
}

set_aside "cloud" {
  types  = ["aws_security_group"]
  when   = self.name == "default"
  reason = "it is the default security group, which AWS makes with each VPC"
  open   = true
}

set_aside "service" {
  types  = ["aws_security_group"]
  when   = matches("^default_elb_", self.name)
  reason = "Elastic Load Balancing made it"
}

function "rule_name" {
  params = [direction, rule]
  result = join(" ", compact([
    direction, rule.ip_protocol == "-1" ? "all" : rule.ip_protocol, rule.from_port == -1 ? null : rule.from_port,
    coalesce(rule.cidr_ipv4, rule.cidr_ipv6, rule.prefix_list_id, try(last(rule.referenced_security_group_id), "")),
  ]))
}

type "aws_vpc_security_group_ingress_rule" {
  parent = "aws_security_group"
  name   = try(self.tags_all.Name, rule_name("in", self))
  list { arguments = { filter = [filter("group-id", parent.id)] } }
  list {
    fallback  = true
    source    = "aws_vpc_security_group_rules"
    arguments = { filter = [filter("group-id", parent.id)] }
    ids       = data.ids
  }
}

type "aws_vpc_security_group_egress_rule" {
  parent = "aws_security_group"
  name   = try(self.tags_all.Name, rule_name("out", self))
  list { arguments = { filter = [filter("group-id", parent.id)] } }
  list {
    fallback  = true
    source    = "aws_vpc_security_group_rules"
    arguments = { filter = [filter("group-id", parent.id)] }
    ids       = data.ids
  }
}

set_aside "cloud" {
  types = ["aws_vpc_security_group_*gress_rule"]
  when = parent.name == "default" && self.ip_protocol == "-1" && (
    matches("egress", type) ? self.cidr_ipv4 == "0.0.0.0/0" || self.cidr_ipv6 == "::/0" :
    matches("${parent.id}$", self.referenced_security_group_id)
  )
  reason = "AWS gives this rule to each default security group"
}

# Only aws_default_network_acl imports a default ACL.
type "aws_network_acl" {
  list {
    source    = "aws_network_acls"
    arguments = { filter = [filter("default", "false")] }
    ids       = data.ids
  }
}

type "aws_default_network_acl" {
  parent = "none"
  list {
    source    = "aws_network_acls"
    arguments = { filter = [filter("default", "true")] }
    ids       = data.ids
  }
}

set_aside "cloud" {
  types  = ["aws_default_network_acl"]
  reason = "it is the default network ACL, which AWS makes with each VPC"
}

function "acl_rules" {
  params = [acl]
  result = concat(
    [for r in acl.ingress : merge(r, { id = "${acl.id}:${r.rule_no}:${r.protocol}:false" })],
    [for r in acl.egress : merge(r, { id = "${acl.id}:${r.rule_no}:${r.protocol}:true" })],
  )
}

type "aws_network_acl_rule" {
  name = "${self.egress ? "out" : "in"} ${self.rule_number}"
  list { ids = acl_rules(parent)[*].id }

  # The rules 100 and 101, which allow all traffic, are AWS's own.
  list {
    from = "aws_default_network_acl"
    ids = [
      for r in acl_rules(from) : r.id if r.rule_no < 32767 && !(contains([100, 101], r.rule_no) && r.protocol == "-1" && r.action == "allow")
    ]
  }
}

type "aws_vpc_dhcp_options" {
  list {
    from = "aws_vpc"
    ids  = matches("^dopt-", from.dhcp_options_id) ? [from.dhcp_options_id] : []
  }
}

fact "default_dhcp_options" {
  from      = "aws_vpc"
  source    = "aws_vpc_dhcp_options"
  arguments = [for id in [from.dhcp_options_id] : { dhcp_options_id = id } if matches("^dopt-", id)]
  value = set(
    matches("^(ec2|[\\w-]+\\.compute)\\.internal$", data.domain_name) && length(coalesce(data.tags, {})) == 0 &&
    try(join(",", data.domain_name_servers), "") == "AmazonProvidedDNS" ? [data.id] : []
  )
}

set_aside "cloud" {
  types  = ["aws_vpc_dhcp_options"]
  when   = can(fact.default_dhcp_options[self.id])
  reason = "they are the region's default DHCP options"
}

type "aws_vpc_dhcp_options_association" {
  parent = "aws_vpc"
  keep   = matches("^dopt-", self.dhcp_options_id)
  list { ids = matches("^dopt-", parent.dhcp_options_id) ? [parent.id] : [] }
}

set_aside "default" {
  types  = ["aws_vpc_dhcp_options_association"]
  when   = can(fact.default_dhcp_options[self.dhcp_options_id])
  reason = "the VPC has the default DHCP options"
}

type "aws_vpc_ipv4_cidr_block_association" {
  name = self.cidr_block
  list {
    source    = "aws_vpc"
    arguments = { id = parent.id }
    ids = [
      for a in data.cidr_block_associations :
      a.association_id if a.cidr_block != parent.cidr_block && a.state == "associated"
    ]
  }
}

type "aws_vpc_peering_connection" {
  keep = !contains(["deleted", "rejected", "expired", "failed"], self.accept_status)
}

type "aws_vpc_endpoint" { name = try(self.tags_all.Name, regex("[^.]+$", self.service_name)) }

set_aside "service" {
  types  = ["aws_vpc_endpoint"]
  when   = self.requester_managed
  reason = "a service of AWS manages it"
}

type "aws_eip" {
  list {
    fallback = true
    source   = "aws_eips"
    ids      = data.allocation_ids
  }
}

set_aside "service" {
  types  = ["aws_network_interface"]
  when   = contains([for a in self.attachment : a.device_index if matches("^i-", a.instance)], 0)
  reason = "it is the primary interface of an instance"
}

fact "gateway_interfaces" {
  from  = "aws_nat_gateway"
  value = set(compact([from.network_interface_id]))
}

fact "endpoint_interfaces" {
  from  = "aws_vpc_endpoint"
  value = set(coalesce(from.network_interface_ids, []))
}

fact "addressed_interfaces" {
  from  = "aws_eip"
  value = set(compact([from.network_interface]))
}

set_aside "service" {
  types = ["aws_network_interface"]
  when = can(fact.endpoint_interfaces[self.id]) || can(fact.gateway_interfaces[self.id]) || (
    can(fact.addressed_interfaces[self.id]) && length(tags) + length(self.attachment) == 0 && !matches(".", self.description)
  )
  reason = "it is the interface of an endpoint or a NAT gateway"
}

fact "managed_interfaces" {
  source    = "aws_network_interfaces"
  arguments = { filter = [filter("requester-managed", "true")] }
  value     = set(data.ids)
}

set_aside "service" {
  types = ["aws_network_interface"]
  when = !contains(["interface", "efa", "trunk"], coalesce(self.interface_type, "interface")) || matches(
    "^(ELB |Interface for NAT Gateway|VPC Endpoint Interface|AWS Lambda VPC ENI|EFS mount target|RDSNetworkInterface|arn:|aws-K8S-)",
    self.description,
  )
  reason = "a service of AWS made it for another object"
}

set_aside "service" {
  types  = ["aws_network_interface"]
  when   = can(fact.managed_interfaces[self.id])
  reason = "a service of AWS made it for another object"
}

type "aws_ec2_managed_prefix_list" {
  list {
    source    = "aws_ec2_managed_prefix_lists"
    arguments = { filter = [filter("owner-id", fact.account)] }
    ids       = data.ids
  }
}

set_aside "cloud" {
  types  = ["aws_ec2_managed_prefix_list"]
  when   = self.owner_id == "AWS" || matches("^com\\.amazonaws\\.", self.name)
  reason = "AWS maintains it"
}

set_aside "cloud" {
  types  = ["aws_ec2_transit_gateway_route_table"]
  when   = self.default_association_route_table || self.default_propagation_route_table
  reason = "it is the default route table of its transit gateway"
  open   = true
}

type "aws_ec2_transit_gateway" {
  list {
    from = "aws_ec2_transit_gateway_route_table"
    ids  = [from.transit_gateway_id]
  }
}

# A data source for one object, read with no arguments, gives it if the region has no other of its type.
type "aws_vpn_gateway" {
  list {
    partial = true
    source  = "aws_vpn_gateway"
    ids     = [data.id]
  }
  list {
    from      = "aws_vpc"
    source    = "aws_vpn_gateway"
    arguments = { attached_vpc_id = from.id }
    ids       = [data.id]
  }
}

type "aws_customer_gateway" {
  list {
    partial = true
    source  = "aws_customer_gateway"
    ids     = [data.id]
  }
  list {
    from = "aws_vpn_connection"
    ids  = [from.customer_gateway_id]
  }
}

type "aws_efs_file_system" {
  list {
    partial = true
    source  = "aws_efs_file_system"
    ids     = [data.id]
  }
}

# Instances and load balancers

type "aws_instance" {
  list {
    fallback  = true
    source    = "aws_instances"
    arguments = { instance_state_names = ["pending", "running", "stopping", "stopped"] }
    ids       = data.ids
  }
}

# The tagging API may be denied, and takes a while to show a new instance.
fact "scaled_instances" {
  source    = "aws_instances"
  arguments = { filter = [filter("tag-key", "aws:autoscaling:groupName")], instance_state_names = ["pending", "running", "stopping", "stopped"] }
  value     = set(coalesce(data.ids, []))
}

set_aside "service" {
  types  = ["aws_instance"]
  when   = can(fact.scaled_instances[self.id])
  reason = "an Auto Scaling group owns it"
}

fact "instance_volumes" {
  from = "aws_instance"
  value = set(concat(
    [for d in from.root_block_device : d.volume_id], [for d in from.ebs_block_device : d.volume_id if d.delete_on_termination],
  ))
}

set_aside "service" {
  types  = ["aws_ebs_volume"]
  when   = can(fact.instance_volumes[self.id])
  reason = "it is part of an instance, and is deleted with it"
}

type "aws_volume_attachment" {
  parent = "aws_instance"
  name   = last(self.device_name)
  list {
    ids = [
      for d in parent.ebs_block_device :
      "${d.device_name}:${d.volume_id}:${parent.id}" if !d.delete_on_termination
    ]
  }
}

type "aws_ebs_snapshot" {
  list {
    source    = "aws_ebs_snapshot_ids"
    arguments = { owners = ["self"] }
    ids       = data.ids
  }
}

type "aws_ami" {
  list {
    source    = "aws_ami_ids"
    arguments = { owners = ["self"] }
    ids       = data.ids
  }
}

type "aws_key_pair" {
  name = self.key_name
  list {
    partial = true
    source  = "aws_key_pair"
    ids     = [data.key_name]
  }
  list {
    from = "aws_instance"
    ids  = [from.key_name]
  }
  list {
    from = "aws_launch_template"
    ids  = [from.key_name]
  }
}

type "aws_launch_configuration" {
  list {
    from = "aws_autoscaling_group"
    ids  = [from.launch_configuration]
  }
}

type "aws_lb_listener" {
  parent   = "aws_lb"
  argument = "load_balancer_arn"
  name     = "${lower(self.protocol)} ${self.port}"
}

type "aws_lb_listener_rule" {
  name = "priority ${self.priority}"
  keep = self.priority != 99999 # The listener's default action.
}

type "aws_lb_target_group_attachment" { name = "${last(self.target_id)} ${self.port}" }

fact "scaled_target_groups" {
  from  = "aws_autoscaling_group"
  value = set(coalesce(from.target_group_arns, []))
}

fact "service_target_groups" {
  from  = "aws_ecs_service"
  value = set(compact(from.load_balancer[*].target_group_arn))
}

set_aside "service" {
  types = ["aws_lb_target_group_attachment"]
  when = (
    can(fact.scaled_target_groups[self.target_group_arn]) ||
    can(fact.service_target_groups[self.target_group_arn])
  )
  reason = "an Auto Scaling group or an ECS service registers the targets of this group"
}

type "aws_appautoscaling_policy" {
  parent    = "none"
  import_id = "${self.service_namespace}/${self.resource_id}/${self.scalable_dimension}/${self.name}"
  list {
    arguments = [
      for namespace in ["dynamodb", "ecs", "elasticache", "kafka", "lambda", "rds", "sagemaker"] : { service_namespace = namespace }
    ]
  }
}

type "aws_appautoscaling_target" {
  name = "${self.resource_id} ${last(self.scalable_dimension)}"
  list {
    from = "aws_appautoscaling_policy"
    ids  = ["${from.service_namespace}/${from.resource_id}/${from.scalable_dimension}"]
  }
}

set_aside "service" {
  types  = ["aws_cloudwatch_metric_alarm"]
  when   = matches("^TargetTracking-", self.alarm_name)
  reason = "a target tracking policy owns it"
}

# IAM

type "aws_iam_role" {
  list {
    source = "aws_iam_roles"
    ids    = data.names
  }
}

set_aside "cloud" {
  types  = ["aws_iam_role", "aws_iam_service_linked_role"]
  when   = matches("^/aws-(service-role|reserved)/", self.path)
  reason = "it is a service-linked role, or another that AWS reserves"
}

set_aside "service" {
  types  = ["aws_iam_role"]
  when   = matches("^(aws-controltower-|AWSControlTower(Execution|Admin|CloudTrailRole|StackSetRole|ConfigAggregatorRoleForOrganizations)$)", self.name)
  reason = "Control Tower manages it"
}

set_aside "service" {
  types  = ["aws_iam_role"]
  when   = matches("^stacksets-exec-[0-9a-f]{32}$", self.name)
  reason = "CloudFormation StackSets manages it"
}

# Nothing lists the inline policies of a user or a group, but the import of these types names them.
type "aws_iam_user_policy" {
  list {
    through = "aws_iam_user_policies_exclusive"
    ids     = [for name in coalesce(data.policy_names, []) : "${parent.name}:${name}"]
  }
}

type "aws_iam_group_policy" {
  list {
    through = "aws_iam_group_policies_exclusive"
    ids     = [for name in coalesce(data.policy_names, []) : "${parent.name}:${name}"]
  }
}

type "aws_iam_role_policy" {
  list { ids = [for p in parent.inline_policy : "${parent.name}:${p.name}" if p.name != ""] }
}

type "aws_iam_role_policy_attachment" {
  name = last(self.policy_arn)
  list { ids = [for arn in parent.managed_policy_arns : "${parent.name}/${arn}"] }
}

type "aws_iam_instance_profile" {
  parent = "none"
  list {
    from      = "aws_iam_role"
    source    = "aws_iam_instance_profiles"
    arguments = { role_name = from.name }
    ids       = data.names
  }
}

type "aws_iam_access_key" {
  name = "key ${lower(substr(self.id, -4, 4))}"
  list {
    source    = "aws_iam_access_keys"
    arguments = { user = parent.name }
    ids       = coalesce(data.access_keys, [])[*].access_key_id
  }
}

type "aws_iam_user_ssh_key" { parent = "aws_iam_user" }

type "aws_iam_user_login_profile" {
  list { ids = [parent.name] }
  name = "login"
}

type "aws_iam_user_group_membership" {
  parent  = "aws_iam_group"
  also_of = "aws_iam_user"
  name    = self.user
  list {
    source    = "aws_iam_group"
    arguments = { group_name = parent.name }
    ids       = [for user in coalesce(data.users, []) : "${user.user_name}/${parent.name}"]
  }
}

# Only a group with an attached policy can be found.
type "aws_iam_group" {
  common = true
  list {
    from = "aws_iam_group_policy_attachment"
    ids  = [from.group]
  }
}

set_aside "cloud" {
  types  = ["aws_iam_policy"]
  when   = matches("^arn:[^:]*:iam::aws:", self.arn)
  reason = "AWS maintains it"
}

# S3

type "aws_s3_directory_bucket" { keep = matches("--x-s3$", self.bucket) }
type "aws_s3_object" { name = self.key }

set_aside "default" {
  types  = ["aws_s3_bucket_versioning"]
  when   = self.versioning_configuration[0].status == "Disabled"
  reason = "versioning has never been enabled"
}

set_aside "default" {
  types = ["aws_s3_bucket_acl"]
  when = length([
    for g in self.access_control_policy[0].grant : g
    if g.permission != "FULL_CONTROL" || g.grantee[0].id != self.access_control_policy[0].owner[0].id
  ]) == 0
  reason = "only the bucket's owner has access"
}

set_aside "default" {
  types = ["aws_s3_bucket_server_side_encryption_configuration"]
  when = length([
    for r in self.rule : r if try(r.apply_server_side_encryption_by_default[0].sse_algorithm, "AES256") != "AES256"
  ]) == 0
  reason = "S3 encrypts every bucket in this way"
}

set_aside "default" {
  types  = ["aws_s3_bucket_ownership_controls"]
  when   = self.rule[0].object_ownership == "BucketOwnerEnforced"
  reason = "every new bucket has this setting"
}

set_aside "default" {
  types  = ["aws_s3_bucket_request_payment_configuration"]
  when   = self.payer != "Requester"
  reason = "the bucket's owner pays, as by default"
}

set_aside "default" {
  types  = ["aws_s3_bucket_abac"]
  when   = self.abac_status[0].status != "Enabled"
  reason = "it is disabled, as by default"
}

# Queues, topics and events

# The importer takes only this form of a queue's URL, whichever endpoint listed it.
function "queue_url" {
  params = [url, region]
  result = matches("^https://sqs\\.", url) ? url : "https://sqs.${region}.amazonaws.com${regex("/[^/]+/[^/]+$", url)}"
}

type "aws_sqs_queue" {
  import_id = queue_url(self.url, fact.region)
  list {
    fallback = true
    source   = "aws_sqs_queues"
    ids      = [for url in coalesce(data.queue_urls, []) : queue_url(url, fact.region)]
  }
}

# The queue shows which of these it has, which saves three calls for most queues.
type "aws_sqs_queue_policy" {
  list { ids = matches(".", parent.policy) ? [parent.url] : [] }
}

type "aws_sqs_queue_redrive_policy" {
  list { ids = matches(".", parent.redrive_policy) ? [parent.url] : [] }
}

type "aws_sqs_queue_redrive_allow_policy" {
  list { ids = matches(".", parent.redrive_allow_policy) ? [parent.url] : [] }
}

function "statements" {
  params = [policy]
  result = flatten([jsondecode(policy).Statement])
}

set_aside "default" {
  types = ["aws_sns_topic_policy"]
  when = (
    length(statements(self.policy)) == 1 && statements(self.policy)[0].Sid == "__default_statement_ID" &&
    can(statements(self.policy)[0].Condition.StringEquals["AWS:SourceOwner"])
  )
  reason = "SNS gives this policy to each topic"
}

type "aws_sns_topic_subscription" {
  name = contains(["sqs", "lambda", "firehose"], self.protocol) ? last(self.endpoint) : self.protocol
}

type "aws_cloudwatch_event_bus" {
  list {
    source = "aws_cloudwatch_event_buses"
    ids    = data.event_buses[*].name
  }
}

set_aside "cloud" {
  types  = ["aws_cloudwatch_event_bus", "aws_scheduler_schedule_group", "aws_xray_group", "aws_xray_sampling_rule"]
  when   = lower(name) == "default"
  reason = "it is the default one, which every account has"
  open   = true
}

type "aws_cloudwatch_event_bus_policy" {
  parent   = "aws_cloudwatch_event_bus"
  argument = "event_bus_name"
}

# The provider lists only the rules of the default bus.
type "aws_cloudwatch_event_rule" { partial = true }

set_aside "service" {
  types  = ["aws_cloudwatch_event_rule"]
  when   = matches("^(AutoScalingManagedRule|DO-NOT-DELETE-|StepFunctionsGetEvents|AWSControlTower|ecs-managed-|Events-Archive-)", self.name)
  reason = "a service of AWS manages it"
}

type "aws_cloudwatch_event_target" { name = self.target_id }

# Keys, secrets, logs, images, functions and tables

set_aside "cloud" {
  types  = ["aws_kms_key"]
  when   = matches("^Default (master )?key that protects my ", self.description)
  reason = "AWS manages this key"
}

type "aws_kms_alias" { name = trimprefix(self.name, "alias/") }

set_aside "cloud" {
  types  = ["aws_kms_alias"]
  when   = matches("^alias/aws/", self.name)
  reason = "it names a key that AWS manages"
}

type "aws_kms_key" {
  name = coalesce(try(self.tags_all.Name, ""), substr(self.description, 0, 40), substr(self.id, 0, 8))
}

set_aside "default" {
  types = ["aws_kms_key_policy"]
  when = (
    length(statements(self.policy)) == 1 && statements(self.policy)[0].Action == "kms:*" &&
    statements(self.policy)[0].Principal.AWS == replace(parent.arn, "/:kms:[^:]*:(\\d*):.*/", ":iam::$${1}:root")
  )
  reason = "KMS gives this policy to each key"
}

type "aws_secretsmanager_secret" {
  list {
    fallback = true
    source   = "aws_secretsmanager_secrets"
    ids      = data.arns
  }
}

set_aside "service" {
  types  = ["aws_secretsmanager_secret"]
  when   = matches("^\\w+!", self.name)
  reason = "the service ${regex("^\\w+", self.name)} manages it"
}

type "aws_secretsmanager_secret_version" {
  name = "current"
  list {
    source    = "aws_secretsmanager_secret_versions"
    arguments = { secret_id = parent.id }
    ids = [
      for v in coalesce(data.versions, []) :
      "${parent.id}|${v.version_id}" if contains(coalesce(v.version_stages, []), "AWSCURRENT")
    ]
  }
}

type "aws_secretsmanager_secret_rotation" { keep = self.rotation_enabled }

type "aws_cloudwatch_log_group" {
  list {
    fallback = true
    source   = "aws_cloudwatch_log_groups"
    ids      = data.log_group_names
  }
}

type "aws_lambda_function" {
  list {
    fallback = true
    source   = "aws_lambda_functions"
    ids      = data.function_names
  }
}

type "aws_lambda_layer_version" { name = "${self.layer_name} ${self.version}" }

type "aws_lambda_event_source_mapping" { name = "${last(self.function_arn)} ${last(self.event_source_arn)}" }

set_aside "default" {
  types  = ["aws_lambda_function_recursion_config", "aws_lambda_runtime_management_config"]
  when   = try(self.recursive_loop == "Terminate", self.update_runtime_on == "Auto")
  reason = "every function has this setting"
}

type "aws_dynamodb_resource_policy" {
  parent   = "aws_dynamodb_table"
  argument = "resource_arn"
}

type "aws_config_remediation_configuration" {
  parent = "aws_config_config_rule"
  list { arguments = { config_rule_names = [parent.name] } }
}

set_aside "cloud" {
  types  = ["aws_ssm_document"]
  when   = self.owner == "Amazon" || matches("^(?i:aws|amazon|amzn)", self.name)
  reason = "AWS maintains it"
}

type "aws_ssm_parameter" {
  list {
    fallback  = true
    source    = "aws_ssm_parameters_by_path"
    arguments = { path = "/", recursive = true, with_decryption = false }
    ids       = data.names
  }
}

set_aside "cloud" {
  types  = ["aws_ssm_parameter"]
  when   = matches("^/aws/", self.name)
  reason = "AWS publishes it"
}

# Databases

type "aws_db_instance" {
  keep = !matches("^(aurora|docdb|neptune)", self.engine)
  list {
    source = "aws_db_instances"
    ids    = data.instance_identifiers
  }
}

type "aws_rds_cluster" {
  name = self.cluster_identifier
  list {
    source = "aws_rds_clusters"
    ids    = data.cluster_identifiers
  }
}

type "aws_rds_cluster_instance" {
  parent = "aws_rds_cluster"
  list { ids = parent.cluster_members }
}

type "aws_db_parameter_group" {
  list {
    from = "aws_db_instance"
    ids  = matches("^default\\.", from.parameter_group_name) ? [] : [from.parameter_group_name]
  }
}

type "aws_db_option_group" {
  list {
    from = "aws_db_instance"
    ids  = matches("^default:", from.option_group_name) ? [] : [from.option_group_name]
  }
}

type "aws_rds_cluster_parameter_group" {
  list {
    from = "aws_rds_cluster"
    ids  = matches("^default\\.", from.db_cluster_parameter_group_name) ? [] : [from.db_cluster_parameter_group_name]
  }
}

set_aside "cloud" {
  types  = ["aws_*_parameter_group", "aws_*_option_group", "aws_*_subnet_group"]
  when   = matches("^default($|[.:]|-vpc-)", name)
  reason = "it is a default group"
}

set_aside "service" {
  types  = ["aws_db_snapshot", "aws_db_cluster_snapshot"]
  reason = "it is a backup"
}

set_aside "cloud" {
  types  = ["aws_athena_workgroup", "aws_athena_data_catalog", "aws_backup_vault"]
  when   = contains(["primary", "AwsDataCatalog", "Default", "aws/efs/automatic-backup-vault"], self.name)
  reason = "it is the default one, which AWS makes"
}

# Containers

type "aws_ecs_cluster" {
  list {
    source = "aws_ecs_clusters"
    ids    = [for arn in coalesce(data.cluster_arns, []) : last(arn)]
  }
}

type "aws_ecs_service" {
  parent   = "aws_ecs_cluster"
  argument = "cluster"
}

type "aws_ecs_task_definition" { name = self.family }

fact "task_revisions" {
  from  = "aws_ecs_task_definition"
  value = set(["${from.family}:${from.revision - 1}"])
}

set_aside "superseded" {
  types  = ["aws_ecs_task_definition"]
  when   = can(fact.task_revisions["${self.family}:${self.revision}"])
  reason = "a later revision has taken its place"
}

set_aside "cloud" {
  types  = ["aws_ecs_capacity_provider"]
  when   = matches("^FARGATE", self.name)
  reason = "every account has it"
}

type "aws_eks_node_group" {
  parent = "aws_eks_cluster"
  name   = self.node_group_name
  list {
    source    = "aws_eks_node_groups"
    arguments = { cluster_name = parent.name }
    ids       = [for name in data.names : "${parent.name}:${name}"]
  }
}

# Route 53

set_aside "service" {
  types  = ["aws_route53_zone"]
  when   = matches("^Created by AWS Cloud Map", self.comment)
  reason = "Cloud Map owns it"
}

type "aws_route53_record" {
  name      = join(" ", compact([replace(self.name, "*", "wildcard"), self.type, self.set_identifier]))
  import_id = join("_", compact([self.zone_id, replace(trimsuffix(self.name, "."), "\\052", "*"), self.type, self.set_identifier]))
  list {
    fallback  = true
    source    = "aws_route53_records"
    arguments = { zone_id = parent.zone_id }
    ids = [
      for r in data.resource_record_sets :
      join("_", compact([parent.zone_id, replace(trimsuffix(r.name, "."), "\\052", "*"), r.type, r.set_identifier]))
    ]
  }
}

set_aside "cloud" {
  types  = ["aws_route53_record"]
  when   = contains(["NS", "SOA"], self.type) && trimsuffix(self.name, ".") == trimsuffix(parent.name, ".")
  reason = "Route 53 makes it with the zone"
}

type "aws_route53_health_check" {
  list {
    from = "aws_route53_record"
    ids  = [from.health_check_id]
  }
}

set_aside "cloud" {
  types  = ["aws_route53_resolver_rule", "aws_route53_resolver_rule_association"]
  when   = matches("autodefined", self.id)
  reason = "Route 53 Resolver defines it"
}

# APIs

type "aws_acm_certificate" { name = replace(self.domain_name, "*", "wildcard") }
type "aws_cloudfront_distribution" { name = coalesce(try(sort(self.aliases)[0], ""), self.comment, self.id) }

type "aws_api_gateway_resource" { name = self.path }

set_aside "cloud" {
  types  = ["aws_api_gateway_resource"]
  when   = self.path == "/"
  reason = "it is the root, which each API has"
  open   = true
}

type "aws_api_gateway_method" { name = self.http_method }
type "aws_api_gateway_integration" { name = self.http_method }

type "aws_api_gateway_method_response" {
  parent   = "aws_api_gateway_method"
  argument = "http_method"
  name     = self.status_code
}

type "aws_api_gateway_integration_response" {
  parent   = "aws_api_gateway_integration"
  argument = "http_method"
  name     = self.status_code
}

type "aws_api_gateway_authorizer" {
  list {
    source    = "aws_api_gateway_authorizers"
    arguments = { rest_api_id = parent.id }
    ids       = [for id in coalesce(data.ids, []) : "${parent.id}/${id}"]
  }
}

type "aws_api_gateway_api_key" {
  list {
    source = "aws_api_gateway_api_keys"
    ids    = coalesce(data.items, [])[*].id
  }
}

type "aws_apigatewayv2_route" { name = self.route_key }

type "aws_apigatewayv2_integration" {
  name = lower(self.integration_type)
  list {
    from = "aws_apigatewayv2_route"
    ids  = matches("^integrations/", from.target) ? ["${from.api_id}/${last(from.target)}"] : []
  }
}

type "aws_apigatewayv2_authorizer" {
  list {
    from = "aws_apigatewayv2_route"
    ids  = matches(".", from.authorizer_id) ? ["${from.api_id}/${from.authorizer_id}"] : []
  }
}

# The provider cannot list stages, so the usual names are tried.
function "stages" {
  params = [api]
  result = [
    for name in ["$default", "default", "dev", "live", "prod", "production", "staging", "test", "v1"] :
    "${api}/${name}"
  ]
}

type "aws_apigatewayv2_stage" {
  parent = "aws_apigatewayv2_api"
  list {
    partial = true
    ids     = stages(parent.id)
  }
}

type "aws_api_gateway_stage" {
  parent = "aws_api_gateway_rest_api"
  name   = self.stage_name
  list {
    partial = true
    ids     = stages(parent.id)
  }
}

type "aws_api_gateway_deployment" {
  name = "deployment"
  list {
    from = "aws_api_gateway_stage"
    ids  = ["${from.rest_api_id}/${from.deployment_id}"]
  }
}

type "aws_cognito_user_group" {
  list {
    source    = "aws_cognito_user_groups"
    arguments = { user_pool_id = parent.id }
    ids       = [for g in coalesce(data.groups, []) : "${parent.id}/${g.group_name}"]
  }
}
