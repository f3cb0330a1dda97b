description = "A key with a deletion window, and its alias"
tags        = ["kms", "known-bug"]
variables   = { suffix = run.suffix }

expect "drift" {
  resource = "aws_kms_key.backups"
  stage    = "import"
  paths    = ["bypass_policy_lockout_safety_check", "deletion_window_in_days"]
  reason   = "Both are options of requests, which a live key does not keep, and the importer sets neither."
}
