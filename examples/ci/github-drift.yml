# Plans every root each night, and fails if an apply would change an object. The job
# summary says of each change whether it was made outside Terraform.
name: drift

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: read
      id-token: write # lets the job log in to a cloud with OpenID Connect
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      # Log in to your cloud here, with a role that can only read. Then run
      # `terraform init` in the roots whose backends need it.

      # To hear only of new drift, commit a report.json and add --baseline=PATH.
      - uses: tfroundtrip/tfroundtrip@main # pin a tag or a commit
        with:
          command: check
          args: |
            --recursive
            --no-changes
