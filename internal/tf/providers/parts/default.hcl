# What is assumed of a provider whose own file does not say otherwise. parts.go describes the format.

settings {
  unique_names     = "^arn:|^https?://|^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$"
  label_attributes = ["tags", "tags_all", "labels", "description", "comment", "timeouts"]
  placeholder_ids  = ["none", "-", "id-attribute-not-set"]
}
