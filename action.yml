name: tfroundtrip
description: Verify Terraform and OpenTofu imports, with a job summary and annotations.
branding:
  icon: repeat
  color: purple

inputs:
  command:
    description: One of run, check, upgrade, bisect, audit and report.
    default: run
  args:
    description: >-
      Paths and flags, one argument a line. No shell reads them, so use no quotes or wildcards.
      For a required check of pull requests, use --recursive, --changed-since=REF and --allow-empty.
      For audit, the provider's name comes first, and a wildcard in --type is matched against the types.
    default: ""
  source:
    description: Where engines, providers and services come from, official or conda-forge.
    default: official
  cache:
    description: Keep downloads between runs, true or false.
    default: "true"
  summary:
    description: Write the job summary and annotations, true or false.
    default: "true"
  fail:
    description: Fail the step unless the exit status is 0, true or false.
    default: "true"

outputs:
  exit-code:
    description: 0 if verified and clean, 2 for findings, 1 if something could not be verified.
    value: ${{ steps.run.outputs.exit-code }}
  reports:
    description: A folder with report.json, report.xml (JUnit), report.sarif, report.md and report.html.
    value: ${{ steps.run.outputs.reports }}

runs:
  using: composite
  steps:
    - uses: actions/setup-go@v6
      with:
        go-version-file: ${{ github.action_path }}/go.mod
        cache: false

    - if: inputs.source == 'conda-forge'
      uses: mamba-org/setup-micromamba@v2
      with:
        init-shell: none

    - name: Build tfroundtrip
      shell: bash
      working-directory: ${{ github.action_path }}
      env:
        GOBIN: ${{ runner.temp }}/tfroundtrip-bin
        CGO_ENABLED: "0"
        VERSION: ${{ github.action_ref || github.sha }}
      run: |
        go install -ldflags "-X main.version=$VERSION" ./cmd/tfroundtrip
        echo "$GOBIN" >>"$GITHUB_PATH"

    - id: restore
      if: inputs.cache == 'true'
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/tfroundtrip-cache
        key: tfroundtrip-${{ runner.os }}-${{ runner.arch }}-${{ github.job }}-
        restore-keys: tfroundtrip-${{ runner.os }}-${{ runner.arch }}-${{ github.job }}-

    - id: run
      name: Run tfroundtrip
      shell: bash
      env:
        COMMAND: ${{ inputs.command }}
        LINES_OF_ARGS: ${{ inputs.args }}
        SUMMARY: ${{ inputs.summary }}
        TFROUNDTRIP_SOURCE: ${{ inputs.source }}
        TFROUNDTRIP_CACHE_DIR: ${{ runner.temp }}/tfroundtrip-cache
      run: |
        reports="$RUNNER_TEMP/tfroundtrip-reports-$RANDOM$RANDOM"
        mkdir "$reports"
        echo "reports=$reports" >>"$GITHUB_OUTPUT"

        args=("$COMMAND")
        for output in json=report.json junit=report.xml sarif=report.sarif markdown=report.md html=report.html github=annotations.txt; do
          args+=(--output "${output%%=*}=$reports/${output#*=}")
        done
        while read -r arg; do
          arg="${arg%$'\r'}"
          if [[ -n "$arg" ]]; then args+=("$arg"); fi
        done <<<"$LINES_OF_ARGS"

        # What a provider prints must not be taken for a workflow command.
        token="$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')"
        echo "::stop-commands::$token"
        status=0
        tfroundtrip "${args[@]}" 2>&1 || status=$?
        printf '\n::%s::\n' "$token"
        echo "exit-code=$status" >>"$GITHUB_OUTPUT"

        if [[ "$SUMMARY" == true && -f "$reports/report.md" ]]; then
          cat "$reports/report.md" >>"$GITHUB_STEP_SUMMARY"
          cat "$reports/annotations.txt"
        fi

    # The key is made of what the cache holds, so an unchanged cache is not uploaded again.
    - id: prune
      name: Prune the cache
      if: inputs.cache == 'true'
      shell: bash
      env:
        TFROUNDTRIP_CACHE_DIR: ${{ runner.temp }}/tfroundtrip-cache
        PREFIX: ${{ steps.restore.outputs.cache-primary-key }}
      run: |
        tfroundtrip cache prune --older-than 168h
        contents="$(cd "$TFROUNDTRIP_CACHE_DIR" && echo tfroundtrip-store/entries/* | git hash-object --stdin)"
        echo "key=$PREFIX$contents" >>"$GITHUB_OUTPUT"

    - if: inputs.cache == 'true' && steps.prune.outputs.key != steps.restore.outputs.cache-matched-key
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/tfroundtrip-cache
        key: ${{ steps.prune.outputs.key }}

    - name: Give the verdict
      if: inputs.fail != 'false'
      shell: bash
      env:
        STATUS: ${{ steps.run.outputs.exit-code }}
      run: exit "$STATUS"
