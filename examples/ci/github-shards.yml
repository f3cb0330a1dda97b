# Runs a suite on three machines each night, and fails only on findings that are
# not in scenarios/baseline.json. Copy it to .github/workflows/.
name: Import round trips

on:
  schedule:
    - cron: "23 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  shard:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - id: tfroundtrip
        uses: tfroundtrip/tfroundtrip@main # pin a tag or a commit
        with:
          source: conda-forge
          summary: false # the merge job reports, and gives the verdict
          fail: false
          args: |
            scenarios
            --shard=${{ matrix.shard }}/${{ strategy.job-total }}
            --baseline=scenarios/baseline.json
            --retries=1
      - uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: ${{ steps.tfroundtrip.outputs.reports }}/report.json
          if-no-files-found: error
          overwrite: true

  merge:
    needs: shard
    if: ${{ !cancelled() }} # a lost shard is reported as missing
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: shards
      - id: shards
        run: |
          {
            echo "files<<END"
            find shards -name report.json
            echo "END"
          } >>"$GITHUB_OUTPUT"
      - id: tfroundtrip
        uses: tfroundtrip/tfroundtrip@main
        with:
          command: report
          args: ${{ steps.shards.outputs.files }}
          cache: false
      - if: ${{ !cancelled() && steps.tfroundtrip.outputs.reports }}
        uses: actions/upload-artifact@v4
        with:
          name: reports
          path: ${{ steps.tfroundtrip.outputs.reports }}
          overwrite: true
