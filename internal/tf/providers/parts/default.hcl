# What is assumed of a provider whose own file does not say otherwise. parts.go describes the format.

settings {
  global_name      = first(self.arn, self.self_link, self.unique_id)
  unique_names     = "^arn:|^https?://|^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$"
  scope_attributes = ["region", "location", "zone", "project", "owner_id", "account_id", "namespace"]
  label_attributes = ["tags", "tags_all", "labels", "description", "comment", "timeouts"]
  placeholder_ids  = ["none", "-", "id-attribute-not-set"]
}
