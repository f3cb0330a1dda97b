description = "A secret with an annotation, and its version"
tags        = ["secret-manager", "known-bug"]

# The version's id holds the project's number, while its secret argument holds the project's ID.
import "google_secret_manager_secret_version" {
  id = "${self.secret}/versions/${self.version}"
}

expect "drift" {
  resource = "google_secret_manager_secret.database"
  paths    = ["annotations[\"owner\"]", "terraform_labels[\"goog-terraform-provisioned\"]"]
  reason   = "An import fills in only effective_annotations and effective_labels."
}
