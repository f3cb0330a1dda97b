# What is known about providers. To teach tfroundtrip a provider, add a block here.
# A provider that has no block gets the values of `defaults`.
#
# variables     Prefixes of the environment variables that it reads. Those that begin with its own
#               name, or with the first four or more letters of it, need not be listed.
# files         Files in the home folder from which it reads credentials or settings.
# addresses     Variables and arguments that name an HTTP server, and may do so with no scheme, as in
#               "127.0.0.1:8500". Any other setting of that form may be for another protocol.
# endpoints     Servers that it calls unless a variable says otherwise, and that no proxy setting
#               covers: a metadata service, or an agent on localhost. A fence and a replay set these
#               variables. `refused` is a host and port that refuses every call.
# isolation     Other variables that keep it away from the user's account. `home` is an empty folder.
# credentials   Variables that must hold something before it starts a replay.
# calls         How it reaches its objects: "http" (only HTTP, always through the proxy, and it runs
#               no program that a recording's check does not know), "other" (not HTTP), "files"
#               (it writes local files) or "none" (its objects exist only in state).
# global_ids    Attributes that name one object among those of all accounts.
# scope         Attributes that say where an `id` holds.
# added_keys    Keys that it adds to each resource's labels or tags, with the setting that turns each off.
# region_in_id  The releases that import from another region by "ID@REGION".
#
# `calls` is a matter of trust, so it holds only for the exact source. The rest also holds for a fork
# with the same name.

defaults {
  global_ids = ["arn", "self_link", "unique_id"]
  scope      = ["region", "location", "zone", "project", "owner_id", "account_id", "namespace"]
}

provider {
  sources      = ["hashicorp/aws", "hashicorp/awscc"]
  variables    = ["AWS_"]
  files        = [".aws/credentials", ".aws/config"]
  endpoints    = { AWS_EC2_METADATA_SERVICE_ENDPOINT = "http://${refused}" }
  credentials  = ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"]
  calls        = "http"
  region_in_id = ">= 6"

  isolation = {
    AWS_EC2_METADATA_DISABLED = "true"

    # The SDK can find the home folder in the user database, and not in HOME.
    AWS_CONFIG_FILE             = "${home}/.aws/config"
    AWS_SHARED_CREDENTIALS_FILE = "${home}/.aws/credentials"
  }
}

provider {
  sources   = ["hashicorp/azurerm", "hashicorp/azuread"]
  variables = ["ARM_"]
  files     = [".azure/azureProfile.json"]
  calls     = "http"
  isolation = { ARM_USE_CLI = "false", ARM_USE_MSI = "false", AZURE_CONFIG_DIR = "${home}/.azure" }

  endpoints = {
    MSI_ENDPOINT                      = "http://${refused}"
    ARM_MSI_ENDPOINT                  = "http://${refused}"
    AZURE_POD_IDENTITY_AUTHORITY_HOST = "http://${refused}"
  }
}

provider {
  sources   = ["azure/azapi"]
  variables = ["ARM_", "AZURE_"]
  files     = [".azure/azureProfile.json"]
}

provider {
  sources     = ["hashicorp/google", "hashicorp/google-beta"]
  variables   = ["GCLOUD_", "CLOUDSDK_"]
  files       = [".config/gcloud/application_default_credentials.json"]
  endpoints   = { GCE_METADATA_HOST = refused, GCE_METADATA_IP = refused }
  isolation   = { NO_GCE_CHECK = "true", CLOUDSDK_CONFIG = "${home}/gcloud" }
  credentials = ["GOOGLE_OAUTH_ACCESS_TOKEN"]
  added_keys  = { "goog-terraform-provisioned" = "add_terraform_attribution_label" }
  calls       = "http"
}

provider {
  sources   = ["hashicorp/kubernetes", "hashicorp/helm", "gavinbunney/kubectl"]
  variables = ["KUBE"]
  addresses = ["KUBE_HOST", "host"]
  files     = [".kube/config"]
}

provider {
  sources     = ["hashicorp/vault"]
  files       = [".vault-token"]
  credentials = ["VAULT_TOKEN"]
}

provider {
  sources   = ["hashicorp/consul"]
  variables = ["CONSUL_"]
  addresses = ["CONSUL_HTTP_ADDR", "CONSUL_ADDRESS", "address"]
  endpoints = { CONSUL_HTTP_ADDR = "http://${refused}" } # Otherwise it calls the agent on localhost.
  scope     = ["datacenter", "partition"]
}

provider {
  sources   = ["cyrilgdn/postgresql"]
  variables = ["PG"]
  files     = [".pgpass"]
  isolation = { PGPASSFILE = "${home}/.pgpass" }
  calls     = "other"
}

provider {
  sources   = ["terraform-provider-openstack/openstack"]
  variables = ["OS_"]
  files     = [".config/openstack/clouds.yaml"]
}

provider {
  sources   = ["datadog/datadog"]
  variables = ["DD_"]
}

provider {
  sources = ["hashicorp/archive", "hashicorp/local"]
  calls   = "files"
}

provider {
  sources = ["hashicorp/cloudinit", "hashicorp/null", "hashicorp/random", "hashicorp/time", "hashicorp/tls"]
  calls   = "none"
}
