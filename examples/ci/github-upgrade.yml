# When a pull request, such as one by Renovate or Dependabot, moves a provider in
# the lock file, this tests that step on the scenarios and comments with the
# verdict. Copy it to .github/workflows/, and set the two paths and the provider.
name: Provider upgrade

on:
  pull_request:
    paths: [infra/.terraform.lock.hcl]

permissions:
  contents: read

env:
  LOCK_FILE: infra/.terraform.lock.hcl
  PROVIDER: hashicorp/aws

jobs:
  upgrade:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: read
      pull-requests: write
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2 # the merge commit's first parent is the base branch
          persist-credentials: false

      - id: versions
        name: Read the old and the new version
        shell: bash
        run: |
          locked() {
            git show "$1:$LOCK_FILE" | awk -F'"' -v name="$PROVIDER" '
              /^provider / { wanted = substr($2, index($2, "/") + 1) == name }
              wanted && /^ *version / { print $2; wanted = 0 }'
          }
          from="$(locked HEAD^1)"
          to="$(locked HEAD)"
          if [[ -z "$to" ]]; then
            echo "$LOCK_FILE does not lock $PROVIDER" >&2
            exit 1
          fi
          if [[ -n "$from" && "$from" != "$to" ]]; then
            printf 'from=%s\nto=%s\n' "$from" "$to" >>"$GITHUB_OUTPUT"
          fi

      - id: tfroundtrip
        if: steps.versions.outputs.to
        uses: tfroundtrip/tfroundtrip@main # pin a tag or a commit
        with:
          command: upgrade
          source: conda-forge
          args: |
            ${{ env.PROVIDER }}
            scenarios
            --from=${{ steps.versions.outputs.from }}
            --to=${{ steps.versions.outputs.to }}

      - name: Comment
        if: ${{ !cancelled() && steps.tfroundtrip.outputs.reports && !github.event.pull_request.head.repo.fork }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.number }}
          REPORTS: ${{ steps.tfroundtrip.outputs.reports }}
          # All workflows comment as the same user, so this one finds its comment by a hidden first line.
          MARKER: "<!-- tfroundtrip upgrade ${{ env.PROVIDER }} ${{ env.LOCK_FILE }} -->"
        shell: bash
        run: |
          { echo "$MARKER"; cat "$REPORTS/report.md"; } >"$REPORTS/comment.md"
          issues="repos/$GITHUB_REPOSITORY/issues"
          ids="$(gh api --paginate "$issues/$NUMBER/comments" \
            --jq '.[] | select(.user.login == "github-actions[bot]" and (.body | startswith(env.MARKER))) | .id')"
          if [[ -n "$ids" ]]; then
            gh api --silent --method PATCH "$issues/comments/${ids##*$'\n'}" --field "body=@$REPORTS/comment.md"
          else
            gh api --silent "$issues/$NUMBER/comments" --field "body=@$REPORTS/comment.md"
          fi
