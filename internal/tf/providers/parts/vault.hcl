settings {
  global_name = self.accessor
}

scope "namespace" { value = "/${trim(self.namespace, "/")}" }

# Version 2 of the key-value engine puts "data" after the mount, and vault_generic_secret accepts both forms.
function "secret" {
  params = [path]
  result = concat(["path"], split("/", replace(trim(path, "/"), "/(data/)+", "/")), ["(secret)"])
}

vault_mount          = [["mount", trim(self.path, "/")], concat(["path"], split("/", trim(self.path, "/")))]
vault_generic_secret = secret(self.path)
vault_kv_secret      = secret(self.path)
vault_kv_secret_v2   = secret("${self.mount}/${self.name}")
vault_auth_backend   = ["auth method", trim(first(self.path, self.type), "/")]
vault_policy         = ["policy", lower(self.name)]

family "auth_method" { types = "^vault_\\w+_auth_backend$" }
family "secrets_engine" { types = "^vault_\\w+_secret_backend$" }

auth_method = ["auth method", trim(self.path, "/")]

secrets_engine = [
  ["mount", trim(first(self.path, self.backend), "/")],
  concat(["path"], split("/", trim(first(self.path, self.backend), "/"))),
]

# An object's id is its path in the API or, below these three prefixes, the end of that path.
# A last word such as "tune" stands for the settings of the object before it.
function "ids_at" {
  params = [path]
  result = [
    for object in [trim(path, "/"), replace(trim(path, "/"), "/(tune|config|rotate)$", "")] :
    [object, replace(object, "^(sys/(policies/)?[^/]+|auth)/", ""), replace(object, "^(sys|identity)/.*/", "")]
  ]
}

generic "vault_generic_endpoint" { names = ids_at(self.path) }
generic "vault_generic_secret" {
  names = ids_at(contains(["sys", "identity", "auth"], split("/", trim(self.path, "/"))[0]) ? self.path : "")
}

vault_identity_entity                  = [["entity", self.id], ["entity name", lower(self.name)]]
vault_identity_entity_policies         = ["entity", self.entity_id, "policy", all(self.policies)]
vault_identity_group                   = [["group", self.id], ["group name", lower(self.name)]]
vault_identity_group_policies          = ["group", self.group_id, "policy", all(self.policies)]
vault_identity_group_member_entity_ids = ["group", self.group_id, "entity", all(self.member_entity_ids)]
vault_identity_group_member_group_ids  = ["group", self.group_id, "group", all(self.member_group_ids)]

inline "vault_identity_entity" "policies" {
  at   = ["entity", self.id, "policy"]
  each = [each]
}
inline "vault_identity_group" "policies" {
  at   = ["group", self.id, "policy"]
  each = [each]
}
inline "vault_identity_group" "member_entity_ids" {
  at   = ["group", self.id, "entity"]
  each = [each]
}
inline "vault_identity_group" "member_group_ids" {
  at   = ["group", self.id, "group"]
  each = [each]
}
inline "vault_identity_entity_policies" "policies" {
  at   = ["entity", self.exclusive == true ? self.entity_id : "", "policy"]
  each = [each]
}
inline "vault_identity_group_policies" "policies" {
  at   = ["group", self.exclusive == true ? self.group_id : "", "policy"]
  each = [each]
}
inline "vault_identity_group_member_entity_ids" "member_entity_ids" {
  at   = ["group", self.exclusive == true ? self.group_id : "", "entity"]
  each = [each]
}
inline "vault_identity_group_member_group_ids" "member_group_ids" {
  at   = ["group", self.exclusive == true ? self.group_id : "", "group"]
  each = [each]
}
