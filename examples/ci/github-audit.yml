# For a provider's own repository: this tells what a pull request breaks, against the
# branch that it is to be merged into. Copy it to .github/workflows/, and set the
# provider and the two folders. The first has a suite.hcl that starts the provider's server.
name: Provider audit

on: pull_request

permissions:
  contents: read

env:
  PROVIDER: hashicorp/consul
  SUITE: audit
  FIXTURES: audit/fixtures

jobs:
  audit:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2 # the merge commit's first parent is the base branch
          persist-credentials: false

      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod

      - name: Build the provider without and with the change
        shell: bash
        run: |
          binary="terraform-provider-${PROVIDER##*/}"
          git worktree add --detach "$RUNNER_TEMP/base" HEAD^1
          go build -C "$RUNNER_TEMP/base" -o "$RUNNER_TEMP/old/$binary" .
          go build -o "$RUNNER_TEMP/new/$binary" .
          printf 'OLD=%s\nNEW=%s\n' "$RUNNER_TEMP/old/$binary" "$RUNNER_TEMP/new/$binary" >>"$GITHUB_ENV"

      - uses: tfroundtrip/tfroundtrip@main # pin a tag or a commit
        with:
          command: audit
          source: conda-forge
          # Name the types that the server can create, with --type or --exclude-type.
          args: |
            ${{ env.PROVIDER }}
            ${{ env.SUITE }}
            --from=${{ env.OLD }}
            --to=${{ env.NEW }}
            --examples=.
            --fixtures=${{ env.FIXTURES }}
            --changed-since=HEAD^1
            --type=consul_acl_policy,consul_acl_role,consul_acl_token,consul_key*
