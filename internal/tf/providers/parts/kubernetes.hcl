settings {
  global_name = self.metadata[0].uid
}

# An object's path is its kind and its name, which begins with its namespace if it has one.
# It is a part of that namespace too.

function "name" {
  params = [metadata]
  result = namespace(metadata) == "" ? metadata.name : "${metadata.namespace}/${metadata.name}"
}

function "namespace" {
  params = [metadata]
  result = try(metadata.namespace, "")
}

function "kind_of_type" {
  params = [type]
  result = replace(type, "^kubernetes_(default_)?|_v\\d\\w*$|_", "")
}

# Two custom groups can have kinds of one name, so a kind begins with its group. The groups of Kubernetes
# itself are left out, as the name of a type does not show them.
function "kind" {
  params = [api_version, kind]
  result = "${replace(api_version, "^([^.]*|.*\\.k8s\\.io/.*)$|/.*", "")}${lower(kind)}"
}

family "object" { types = "^kubernetes_" }

object = [
  [kind_of_type(type), name(self.metadata[0])],
  ["namespace", namespace(self.metadata[0]), kind_of_type(type), self.metadata[0].name],
]

inline "object" "metadata" { at = [kind_of_type(type), name(self.metadata[0]), "metadata"] }
inline "object" "data" { at = [kind_of_type(type), name(self.metadata[0]), "data"] }
inline "object" "spec" { at = [kind_of_type(type), name(self.metadata[0]), "spec"] }

# An import fills only the attribute "object" of a kubernetes_manifest, and a create is sure only of "manifest".

function "manifest_kind" {
  params = [manifest, object]
  result = kind(first(manifest, object).apiVersion, first(manifest, object).kind)
}

function "manifest_name" {
  params = [manifest, object]
  result = name(first(manifest, object).metadata)
}

kubernetes_manifest = [
  for m in [first(self.manifest, self.object)] : [
    [kind(m.apiVersion, m.kind), name(m.metadata)],
    ["namespace", namespace(m.metadata), kind(m.apiVersion, m.kind), m.metadata.name],
    ["all of a kind", kind(m.apiVersion, m.kind), name(m.metadata)],
  ]
][0]

# A custom resource goes with its definition, which is the only kind that has these attributes.
deletes "kubernetes_manifest" {
  paths = [
    "all of a kind",
    try(kind("${self.object.spec.group}/", self.object.spec.names.kind), ""),
  ]
}

inline "kubernetes_manifest" "manifest" {
  at = [manifest_kind(self.manifest, self.object), manifest_name(self.manifest, self.object), "metadata"]
}
inline "kubernetes_manifest" "manifest" {
  at = [manifest_kind(self.manifest, self.object), manifest_name(self.manifest, self.object), "data"]
}
inline "kubernetes_manifest" "manifest" {
  at = [manifest_kind(self.manifest, self.object), manifest_name(self.manifest, self.object), "spec"]
}

# These change a part of an object that something else has made. Without a namespace, that object is
# in the default one or in none.

function "patched_name" {
  params = [metadata]
  result = "${namespace(metadata) == "" ? "default" : metadata.namespace}/${metadata.name}"
}

like "kubernetes_labels" "kubernetes_annotations" {}

kubernetes_labels = [
  kind(self.api_version, self.kind), [patched_name(self.metadata[0]), self.metadata[0].name], "metadata", type,
]

kubernetes_env                = [kind(self.api_version, self.kind), patched_name(self.metadata[0]), "spec", type]
kubernetes_node_taint         = ["node", self.metadata[0].name, "spec", type]
kubernetes_config_map_v1_data = ["configmap", patched_name(self.metadata[0]), "data", type]
kubernetes_secret_v1_data     = ["secret", patched_name(self.metadata[0]), "data", type]
