description = "Two topics, a subscription with a dead-letter policy, and a publisher"
tags        = ["pubsub", "known-bug"]

import "google_pubsub_topic_iam_member" {
  id = "${self.topic} ${self.role} ${self.member}"
}

expect "drift" {
  resource = "google_pubsub_topic.orders"
  paths    = ["labels[\"team\"]", "terraform_labels[\"goog-terraform-provisioned\"]", "terraform_labels[\"team\"]"]
  reason   = "An import fills in only effective_labels, and leaves labels and terraform_labels empty."
}

expect "drift" {
  resource = "google_pubsub_topic.failed"
  paths    = ["terraform_labels[\"goog-terraform-provisioned\"]"]
  reason   = "The provider adds this label itself, and an import fills in only effective_labels."
}

expect "drift" {
  resource = "google_pubsub_subscription.shipping"
  paths    = ["terraform_labels[\"goog-terraform-provisioned\"]"]
  reason   = "The provider adds this label itself, and an import fills in only effective_labels."
}
