ADDR ?= 127.0.0.1:8080
PREFIX ?= $(HOME)/.local
BINDIR ?= $(PREFIX)/bin
FUZZTIME ?= 2m
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64

COMMIT := $(shell git rev-parse --short HEAD 2>/dev/null)
LDFLAGS := -s -w -X hostcheck/internal/version.Commit=$(COMMIT)
GO_BUILD := go build -trimpath -ldflags '$(LDFLAGS)'

NODE_BIN := e2e/node_modules/.bin
VENV := .tools/venv
PIP_INSTALL := $(VENV)/bin/pip install --quiet --disable-pip-version-check
GOLANGCI := .tools/golangci-lint
GOLANGCI_VERSION := v2.12.2
APIDIFF := .tools/apidiff
APIDIFF_VERSION := v0.0.0-20261211212107-2c960c75c82f
HATCHLING := .tools/hatchling/bin/hatchling
HATCHLING_VERSION := 1.33.0
ACTIONLINT := .tools/actionlint
ACTIONLINT_VERSION := v1.7.12
GREMLINS_VERSION := v0.6.0

# The linter caches findings with their paths. Those of another checkout turn its exclusions off.
export GOLANGCI_LINT_CACHE := $(CURDIR)/.tools/golangci-cache

.PHONY: build programs run generate test quick unit e2e lint bench fuzz mutation dist install clean

build: site programs

-include site.mk

# `make site` alone leaves out brotli, which is its slowest step.
build dist install: SITE_FLAGS := -brotli

programs:
	$(GO_BUILD) -o bin/ ./cmd/...

run: build
	bin/devserver --addr $(ADDR) $(if $(RELAY),--relay '$(RELAY)')

generate:
	go tool templ generate

test: unit e2e

quick:
	go test -short ./...

unit:
	go test ./...

e2e: build $(ACTIONLINT) e2e/node_modules/.installed $(VENV)/.installed
	cd e2e && node --test --test-concurrency=$(JOBS) --test-reporter=spec $(or $(ONLY),*).test.js

lint: site $(GOLANGCI) $(APIDIFF) e2e/node_modules/.installed $(VENV)/.installed
	go vet ./...
	GOOS=js GOARCH=wasm go vet ./wasm/...
	$(GOLANGCI) run ./...
	GOOS=js GOARCH=wasm $(GOLANGCI) run ./wasm/...
	.ci/apidiff $(APIDIFF)
	$(NODE_BIN)/biome ci --error-on-warnings .
	$(NODE_BIN)/tsc -p .
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy $$(git ls-files 'internal/*.py' 'web/*.py' 'python/*.py' ':!python/tests')

bench: build e2e/node_modules/.installed $(VENV)/.installed
	node e2e/bench/main.js $(ONLY)

fuzz:
	@grep -rE '^func Fuzz' --include='*_test.go' --exclude-dir=node_modules . | sed -E 's|/[^/]*:func (Fuzz[A-Za-z]*).*| \1|' | \
	while read -r package target; do \
		echo "$$package $$target"; \
		go test "$$package" -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 1x || exit 1; \
	done

mutation:
	GOBIN=$(CURDIR)/.tools go install github.com/go-gremlins/gremlins/cmd/gremlins@$(GREMLINS_VERSION)
	go run ./internal/build/mutation $(ARGS)

dist: site $(if $(PLATFORMS),$(HATCHLING))
	go run ./internal/build/dist -ldflags '$(LDFLAGS)' -platforms '$(PLATFORMS)' -hatchling $(HATCHLING)

install: site
	$(GO_BUILD) -tags embedsite -o '$(DESTDIR)$(BINDIR)/' ./cmd/...
	@echo "Installed hostcheck and devserver in $(DESTDIR)$(BINDIR)"

clean:
	rm -rf bin dist

e2e/node_modules/.installed: e2e/package-lock.json
	cd e2e && npm ci --no-audit --no-fund
	touch $@

$(VENV)/.installed: e2e/requirements.txt e2e/requirements-no-deps.txt
	python3 -m venv $(VENV)
	$(PIP_INSTALL) -r e2e/requirements.txt
	$(PIP_INSTALL) --no-deps -r e2e/requirements-no-deps.txt
	touch $@

$(GOLANGCI):
	GOBIN=$(CURDIR)/.tools go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_VERSION)

$(APIDIFF):
	GOBIN=$(CURDIR)/.tools go install golang.org/x/exp/cmd/apidiff@$(APIDIFF_VERSION)

$(HATCHLING):
	python3 -m venv .tools/hatchling
	.tools/hatchling/bin/pip install --quiet --disable-pip-version-check hatchling==$(HATCHLING_VERSION)

$(ACTIONLINT):
	GOBIN=$(CURDIR)/.tools go install github.com/rhysd/actionlint/cmd/actionlint@$(ACTIONLINT_VERSION)
