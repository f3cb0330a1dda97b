# A member is the smallest part of a policy, so adopting it takes over nobody else's grants.
skip = ["google_*_iam_policy", "google_*_iam_binding", "google_storage_*_acl", "google_storage_*_access_control"]

on_request = ["google_storage_bucket_object"]

function "last" {
  params = [text]
  result = regex("[^/]*$", text)
}

# The import IDs of the members in a policy.
function "members" {
  params = [resource, policy]
  result = flatten([
    for binding in try(jsondecode(policy).bindings, []) : [
      for member in binding.members : join(" ", compact([resource, binding.role, member, try(binding.condition.title, "")]))
    ]
  ])
}

function "member_name" {
  params = [grant]
  result = "${regex("[^/.]*$", grant.role)} ${regex("([^:@]*)(?:@.*)?$", grant.member)[0]}"
}

set_aside "service" {
  when   = can(tags["goog-managed-by"]) || can(tags["goog-gke-node"]) || can(tags["goog-composer-environment"]) || can(tags["goog-dm"])
  reason = "a service of Google Cloud manages it"
}

set_aside "cloud" {
  types  = ["google_storage_bucket_iam_member"]
  when   = matches("^project(Owner|Editor|Viewer):", self.member)
  reason = "Cloud Storage grants this on each new bucket"
}

set_aside "cloud" {
  types  = ["google_service_account"]
  when   = matches("@(developer|appspot|cloudservices)\\.gserviceaccount\\.com$", self.email)
  reason = "it is a default service account"
}

# Storage

type "google_storage_bucket" {
  list {
    source = "google_storage_buckets"
    ids    = coalesce(data.buckets, [])[*].name
  }
}

type "google_storage_bucket_iam_member" {
  name = member_name(self)
  list {
    source    = "google_storage_bucket_iam_policy"
    arguments = { bucket = parent.name }
    ids       = members("b/${parent.name}", data.policy_data)
  }
}

# Pub/Sub. The provider has no data source that lists these, so Cloud Asset Inventory is asked.

fact "project" {
  source = "google_client_config"
  value  = data.project
}

function "assets" {
  params = [project, type]
  result = { scope = "projects/${project}", asset_types = [type] }
}

# A result is called "//pubsub.googleapis.com/projects/p/topics/t".
function "asset_ids" {
  params = [results]
  result = [for r in results : replace(r.name, "/^//[^/]+//", "")]
}

type "google_pubsub_topic" {
  list {
    source    = "google_cloud_asset_search_all_resources"
    arguments = assets(fact.project, "pubsub.googleapis.com/Topic")
    ids       = asset_ids(coalesce(data.results, []))
  }
}

type "google_pubsub_subscription" {
  list {
    source    = "google_cloud_asset_search_all_resources"
    arguments = assets(fact.project, "pubsub.googleapis.com/Subscription")
    ids       = asset_ids(coalesce(data.results, []))
  }
}

type "google_pubsub_topic_iam_member" {
  name = member_name(self)
  list {
    source    = "google_pubsub_topic_iam_policy"
    arguments = { topic = parent.id }
    ids       = members(parent.id, data.policy_data)
  }
}

type "google_pubsub_subscription_iam_member" {
  name = member_name(self)
  list {
    source    = "google_pubsub_subscription_iam_policy"
    arguments = { subscription = parent.id }
    ids       = members(parent.id, data.policy_data)
  }
}

# Secret Manager

type "google_secret_manager_secret" {
  name = self.secret_id
  list {
    source = "google_secret_manager_secrets"
    ids    = [for s in coalesce(data.secrets, []) : "projects/${data.project}/secrets/${last(s.name)}"]
  }
}

type "google_secret_manager_secret_version" {
  name = "latest"
  list {
    partial   = true # A secret may have no version.
    source    = "google_secret_manager_secret_version"
    arguments = { secret = parent.id, fetch_secret_data = false }
    ids       = ["${parent.id}/versions/${data.version}"]
  }
}

type "google_secret_manager_secret_iam_member" {
  name = member_name(self)
  list {
    source    = "google_secret_manager_secret_iam_policy"
    arguments = { secret_id = parent.id }
    ids       = members(parent.id, data.policy_data)
  }
}
