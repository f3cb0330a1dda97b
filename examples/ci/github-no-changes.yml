# Fails a pull request that should change no real object, and does: a refactor, or a
# bump of a provider or a module. Drift that the base branch has too does not fail it.
name: no changes

on:
  pull_request:
    types: [opened, synchronize, reopened, labeled]

permissions:
  contents: read

jobs:
  check:
    if: >-
      contains(github.event.pull_request.labels.*.name, 'no-changes') ||
      github.event.pull_request.user.login == 'renovate[bot]' ||
      github.event.pull_request.user.login == 'dependabot[bot]'
    runs-on: ubuntu-latest
    timeout-minutes: 45
    permissions:
      contents: read
      id-token: write # lets the job log in to a cloud with OpenID Connect
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # --changed-since and --against need the base branch
          persist-credentials: false

      # Log in to your cloud here, with a role that can only read. Then run
      # `terraform init` in the roots whose backends need it.

      - uses: tfroundtrip/tfroundtrip@main # pin a tag or a commit
        with:
          command: check
          args: |
            --recursive
            --changed-since=origin/${{ github.base_ref }}
            --against=origin/${{ github.base_ref }}
            --allow-empty
