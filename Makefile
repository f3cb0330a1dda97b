# Engines, providers, moto, PostgreSQL and the linters come from conda-forge.
export TFROUNDTRIP_SOURCE ?= conda-forge

TOOLS    := $(CURDIR)/.tools
MODULES  := . testdata/provider testdata/google bench/peer
ALL_TAGS := slow,bench,browser,demo

.PHONY: build demo library test-quick test test-slow bench vet lint release-check record-demo micromamba

build:
	go build -buildvcs=auto -o bin/tfroundtrip ./cmd/tfroundtrip

# The listener scenario on moto. Creating its load balancer takes a minute.
demo: build micromamba
	bin/tfroundtrip run scenarios/aws/lb-listener --verbose

library: build micromamba
	go build -C testdata/google -o $(CURDIR)/bin/ ./...
	PATH="$(CURDIR)/bin:$$PATH" bin/tfroundtrip run scenarios

# Needs only Go: no engine, provider or emulator.
test-quick:
	go test -short ./...

# The time limits allow for fetching everything on the first run.
test: micromamba
	go test -timeout 60m ./...

test-slow: micromamba
	go test -tags slow -timeout 150m ./...

bench: micromamba
	go test -tags bench -run '^$$' -bench . -benchtime 1x -timeout 60m ./bench

vet:
	for module in $(MODULES); do (cd $$module && go vet -tags $(ALL_TAGS) ./...) || exit 1; done
	GOOS=darwin go vet ./cmd/... && GOOS=windows go vet ./cmd/...

lint: $(TOOLS)/installed
	for module in $(MODULES); do (cd $$module && $(TOOLS)/bin/golangci-lint run --config $(CURDIR)/.golangci.yml ./...) || exit 1; done
	$(TOOLS)/bin/actionlint .github/workflows/*.yml examples/ci/github-*.yml

release-check: $(TOOLS)/installed
	$(TOOLS)/bin/goreleaser release --snapshot --clean

record-demo: micromamba
	go test -tags demo -run TestRecordDemo ./runner

$(TOOLS)/installed: | micromamba
	micromamba create --yes --quiet --prefix $(TOOLS) --override-channels --channel conda-forge --no-deps \
		golangci-lint=2.12.2 actionlint=1.7.12 goreleaser=2.11.2
	touch $@

micromamba:
	@command -v micromamba >/dev/null || { echo "micromamba is needed: see https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html" >&2; exit 1; }
