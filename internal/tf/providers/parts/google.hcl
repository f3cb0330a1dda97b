settings {
  label_attributes = ["etag"]

  # A binding controls all the members of one role, and a policy all those of one object.
  held_by = { _iam_member = ["_iam_member", "_iam_binding", "_iam_policy"] }
}
