# How to find the object that a resource describes, where the provider's list resources and
# identities are not enough.
#
# In an expression, `self` is the planned resource, and `data` is the data source that `source`
# names, read with `arguments`. Only a data source that changes nothing belongs here.
#
# id          The import ID, where the arguments give it.
# ids         The import IDs of the candidates. The data source's arguments may leave out only
#             objects that disagree with an identifying argument.
# name        The argument that holds the object's name, if it is not called like one.
# exclusive   Arguments whose value the cloud gives to only one object: a name among all objects of
#             the type, and any other value among those of one parent. Address ranges may not overlap.
# kind        For an importer that also accepts objects of other kinds: attributes, each with a word that
#             its value holds in an object of the right kind.
# unlisted    `ids` of the objects that listings leave out on purpose.
# conflicts   `ids` of objects that, if they exist, make the creation of the resource fail.
# default     `ids` of the parents that the provider may choose when the argument is omitted.

# Many unrelated objects agree in these, so they identify none. So do those of `scope` in providers.hcl.
common_arguments = [
  "availability_zone", "availability_zone_id", "instance_class", "instance_type", "kms_key_arn", "kms_key_id",
]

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

type "aws_ecs_task_definition" { name = "family" }

type "aws_efs_access_point" {
  source    = "aws_efs_access_points"
  arguments = { file_system_id = self.file_system_id }
  ids       = data.ids
}

type "aws_efs_file_system" {
  name      = "creation_token"
  exclusive = ["creation_token"]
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

type "aws_instance" {
  default "subnet_id" {
    source    = "aws_subnets"
    arguments = { filter = [{ name = "default-for-az", values = ["true"] }] }
    ids       = data.ids
  }
}

type "aws_internet_gateway" { exclusive = ["vpc_id"] }

# A VPC's default ACL is left out, since only aws_default_network_acl imports it.
type "aws_network_acl" {
  source    = "aws_network_acls"
  arguments = { vpc_id = self.vpc_id, filter = [{ name = "default", values = ["false"] }] }
  ids       = data.ids
}

type "aws_route_table_association" {
  conflicts {
    reason    = "the subnet is associated with another route table"
    source    = "aws_route_tables"
    arguments = { filter = [{ name = "association.subnet-id", values = [coalesce(self.subnet_id)] }] }
    ids       = [for table in data.ids : "${self.subnet_id}/${table}"]
  }
}

type "aws_secretsmanager_secret" { exclusive = ["name"] }

type "aws_security_group_rule" {
  conflicts {
    reason = "the security group has this rule for some of its sources"
    ids = [
      for source in compact(flatten([
        coalesce(self.cidr_blocks, []), coalesce(self.ipv6_cidr_blocks, []), coalesce(self.prefix_list_ids, []),
        self.self ? "self" : self.source_security_group_id,
      ])) :
      join("_", [
        self.security_group_id, self.type, self.protocol == "-1" ? "all" : self.protocol, self.from_port, self.to_port, source,
      ])
    ]
  }
}

type "aws_sfn_activity" {
  source    = "aws_sfn_activity"
  arguments = { name = self.name }
  id        = data.arn
}

# The AWS provider can list these types itself, but only in its later releases, and
# then it reads every object. Like its listings, these leave out the default VPC and subnets.

type "aws_lb" {
  exclusive = ["name"]
  source    = "aws_lbs"
  ids       = data.arns
}

type "aws_lb_listener" {
  source    = "aws_lb_listener"
  arguments = { load_balancer_arn = self.load_balancer_arn, port = self.port }
  ids       = [data.arn]
}

type "aws_lb_target_group" {
  exclusive = ["name"]
  source    = "aws_lb_target_group"
  arguments = { name = self.name }
  ids       = [data.arn]
}

type "aws_security_group" {
  source    = "aws_security_groups"
  arguments = { filter = [{ name = "vpc-id", values = [coalesce(self.vpc_id)] }] }
  ids       = data.ids

  default "vpc_id" {
    source    = "aws_vpcs"
    arguments = { filter = [{ name = "is-default", values = ["true"] }] }
    ids       = data.ids
  }
}

type "aws_sns_topic" {
  source    = "aws_sns_topic"
  arguments = { name = self.name }
  ids       = [data.arn]
}

type "aws_subnet" {
  exclusive = ["cidr_block", "ipv6_cidr_block"]
  source    = "aws_subnets"
  arguments = { filter = [{ name = "vpc-id", values = [self.vpc_id] }, { name = "default-for-az", values = ["false"] }] }
  ids       = data.ids

  unlisted {
    source    = "aws_subnets"
    arguments = { filter = [{ name = "default-for-az", values = ["true"] }] }
    ids       = data.ids
  }
}

type "aws_vpc" {
  source    = "aws_vpcs"
  arguments = { filter = [{ name = "cidr", values = [coalesce(self.cidr_block)] }, { name = "is-default", values = ["false"] }] }
  ids       = data.ids

  unlisted {
    source    = "aws_vpcs"
    arguments = { filter = [{ name = "is-default", values = ["true"] }] }
    ids       = data.ids
  }
}

# Google Cloud. Most types have an identity that their arguments fill, and need no row.

type "google_storage_bucket" { id = self.name }

type "google_pubsub_topic_iam_member" {
  id = join(" ", concat(
    [try(regex("^projects/.+", self.topic), "projects/${self.project}/topics/${self.topic}", self.topic), self.role, self.member],
    self.condition[*].title,
  ))
}

# The data source gives the latest version, and versions are numbered from 1. The API's `name` has the
# project's number. An import by that would replace a version whose `secret` has the project's ID.
type "google_secret_manager_secret_version" {
  id        = self.name
  source    = "google_secret_manager_secret_version"
  arguments = { secret = self.secret, fetch_secret_data = false }
  ids       = [for number in range(1, data.version + 1) : "${self.secret}/versions/${number}"]
}

# A Vault mount is imported by its path alone. Its accessor is named for its engine.
type "vault_aws_secret_backend" { kind = { accessor = "aws" } }
type "vault_azure_secret_backend" { kind = { accessor = "azure" } }
type "vault_consul_secret_backend" { kind = { accessor = "consul" } }
type "vault_database_secrets_mount" { kind = { accessor = "database" } }
type "vault_gcp_auth_backend" { kind = { accessor = "gcp" } }
type "vault_gcp_secret_backend" { kind = { accessor = "gcp" } }
type "vault_github_auth_backend" { kind = { accessor = "github" } }
type "vault_kmip_secret_backend" { kind = { accessor = "kmip" } }
type "vault_kubernetes_secret_backend" { kind = { accessor = "kubernetes" } }
type "vault_ldap_auth_backend" { kind = { accessor = "ldap" } }
type "vault_ldap_secret_backend" { kind = { accessor = "ldap" } }
type "vault_nomad_secret_backend" { kind = { accessor = "nomad" } }
type "vault_oci_auth_backend" { kind = { accessor = "oci" } }
type "vault_okta_auth_backend" { kind = { accessor = "okta" } }
type "vault_rabbitmq_secret_backend" { kind = { accessor = "rabbitmq" } }
type "vault_terraform_cloud_secret_backend" { kind = { accessor = "terraform" } }
