version: "2"
run:
  build-tags: [slow, bench, browser, demo]
linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, gocritic, misspell, nilerr, revive, unconvert, usetesting]
  settings:
    # Imports go one way, as docs/architecture.md explains:
    #   cmd > runner > command > attempt > search > judge > suite > exec, record > tf > base > diff, result
    # Each rule denies all of this module, and then allows what its layer may use. Tests may import anything.
    depguard:
      rules:
        runner:
          files: ["${base-path}/runner/**", "!$test"]
          list-mode: lax
          deny: &module
            - pkg: github.com/tfroundtrip/tfroundtrip/
              desc: imports go one way; see docs/architecture.md
          allow:
            - github.com/tfroundtrip/tfroundtrip/internal/command
            - github.com/tfroundtrip/tfroundtrip/internal/attempt
            - github.com/tfroundtrip/tfroundtrip/internal/search
            - github.com/tfroundtrip/tfroundtrip/internal/judge
            - github.com/tfroundtrip/tfroundtrip/internal/suite
            - github.com/tfroundtrip/tfroundtrip/internal/exec
            - github.com/tfroundtrip/tfroundtrip/internal/record
            - github.com/tfroundtrip/tfroundtrip/internal/tf
            - github.com/tfroundtrip/tfroundtrip/internal/base
            - github.com/tfroundtrip/tfroundtrip/diff
            - github.com/tfroundtrip/tfroundtrip/result
            - github.com/tfroundtrip/tfroundtrip/scenarios
        # A command imports attempt, so Go itself refuses the other direction.
        command-attempt:
          files: ["${base-path}/internal/command/**", "${base-path}/internal/attempt/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/tfroundtrip/tfroundtrip/internal/command
            - github.com/tfroundtrip/tfroundtrip/internal/attempt
            - github.com/tfroundtrip/tfroundtrip/internal/search
            - github.com/tfroundtrip/tfroundtrip/internal/judge
            - github.com/tfroundtrip/tfroundtrip/internal/suite
            - github.com/tfroundtrip/tfroundtrip/internal/exec
            - github.com/tfroundtrip/tfroundtrip/internal/record
            - github.com/tfroundtrip/tfroundtrip/internal/tf
            - github.com/tfroundtrip/tfroundtrip/internal/base
            - github.com/tfroundtrip/tfroundtrip/diff
            - github.com/tfroundtrip/tfroundtrip/result
        # search and judge reach an engine only through plan.Planner, so they may not import exec.
        search:
          files: ["${base-path}/internal/search/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/tfroundtrip/tfroundtrip/internal/search
            - github.com/tfroundtrip/tfroundtrip/internal/judge
            - github.com/tfroundtrip/tfroundtrip/internal/suite
            - github.com/tfroundtrip/tfroundtrip/internal/record
            - github.com/tfroundtrip/tfroundtrip/internal/tf
            - github.com/tfroundtrip/tfroundtrip/internal/base
            - github.com/tfroundtrip/tfroundtrip/diff
            - github.com/tfroundtrip/tfroundtrip/result
        judge:
          files: ["${base-path}/internal/judge/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/tfroundtrip/tfroundtrip/internal/judge
            - github.com/tfroundtrip/tfroundtrip/internal/suite
            - github.com/tfroundtrip/tfroundtrip/internal/record
            - github.com/tfroundtrip/tfroundtrip/internal/tf
            - github.com/tfroundtrip/tfroundtrip/internal/base
            - github.com/tfroundtrip/tfroundtrip/diff
            - github.com/tfroundtrip/tfroundtrip/result
        suite:
          files: ["${base-path}/internal/suite/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/tfroundtrip/tfroundtrip/internal/suite
            - github.com/tfroundtrip/tfroundtrip/internal/exec
            - github.com/tfroundtrip/tfroundtrip/internal/record
            - github.com/tfroundtrip/tfroundtrip/internal/tf
            - github.com/tfroundtrip/tfroundtrip/internal/base
            - github.com/tfroundtrip/tfroundtrip/diff
            - github.com/tfroundtrip/tfroundtrip/result
        exec-record:
          files: ["${base-path}/internal/exec/**", "${base-path}/internal/record/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/tfroundtrip/tfroundtrip/internal/exec
            - github.com/tfroundtrip/tfroundtrip/internal/record
            - github.com/tfroundtrip/tfroundtrip/internal/tf
            - github.com/tfroundtrip/tfroundtrip/internal/base
            - github.com/tfroundtrip/tfroundtrip/diff
            - github.com/tfroundtrip/tfroundtrip/result
        tf:
          files: ["${base-path}/internal/tf/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/tfroundtrip/tfroundtrip/internal/tf
            - github.com/tfroundtrip/tfroundtrip/internal/base
            - github.com/tfroundtrip/tfroundtrip/diff
            - github.com/tfroundtrip/tfroundtrip/result
        base:
          files: ["${base-path}/internal/base/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/tfroundtrip/tfroundtrip/internal/base
            - github.com/tfroundtrip/tfroundtrip/diff
            - github.com/tfroundtrip/tfroundtrip/result
        diff-result:
          files: ["${base-path}/diff/**", "${base-path}/result/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/tfroundtrip/tfroundtrip/internal/base/jsonvalue
            - github.com/tfroundtrip/tfroundtrip/diff
            - github.com/tfroundtrip/tfroundtrip/result
        # No other rule allows output, so only cmd imports it.
        output:
          files: ["${base-path}/internal/output/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/tfroundtrip/tfroundtrip/internal/output
            - github.com/tfroundtrip/tfroundtrip/internal/base/files
            - github.com/tfroundtrip/tfroundtrip/internal/base/jsonvalue
            - github.com/tfroundtrip/tfroundtrip/internal/tf/address
            - github.com/tfroundtrip/tfroundtrip/result
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt, goimports]
