# Verifies the imports of every root that a pull request changes. It passes when
# there is nothing to import, so it can be a required check.
name: imports

on: pull_request

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
      id-token: write # lets the job log in to a cloud with OpenID Connect
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # --changed-since needs the history
          persist-credentials: false

      # Log in to your cloud here, with a role that can only read. Then run
      # `terraform init` in the roots whose backends need it.

      - uses: tfroundtrip/tfroundtrip@main # pin a tag or a commit
        with:
          command: check
          args: |
            --recursive
            --changed-since=origin/${{ github.base_ref }}
            --allow-empty
