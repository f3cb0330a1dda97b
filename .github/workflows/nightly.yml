name: Nightly

on:
  schedule:
    - cron: "23 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  library:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: go install -C testdata/google ./... # the services of scenarios/google
      - id: tfroundtrip
        uses: ./
        with:
          source: conda-forge
          args: scenarios
      - if: ${{ !cancelled() && steps.tfroundtrip.outputs.reports }}
        uses: actions/upload-artifact@v4
        with:
          name: reports
          path: ${{ steps.tfroundtrip.outputs.reports }}

  slow-tests:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: make test-slow
