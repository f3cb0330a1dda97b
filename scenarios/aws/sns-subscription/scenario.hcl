description = "A topic with a filtered subscription"
tags        = ["sns", "known-bug"]
variables   = { suffix = run.suffix }

expect "drift" {
  resource = "aws_sns_topic_subscription.shipping"
  stage    = "import"
  paths    = ["confirmation_timeout_in_minutes", "endpoint_auto_confirms"]
  reason   = "The importer does not set these defaults: https://github.com/hashicorp/terraform-provider-aws/issues/29804"
}
