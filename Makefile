# `make test` and `make demo` need Go, git, make and npm. The other targets say what more they need.

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
BUILD   := CGO_ENABLED=0 go build -trimpath -ldflags '-s -w -X hypervigilant/cmd.version=$(VERSION)'
GOBIN   ?= $(or $(shell go env GOBIN),$(shell go env GOPATH)/bin)
TEST    := go test -timeout 45m

LINT := github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0

.PHONY: build install dist runtime test test-full test-race test-live lint demo

build:
	$(BUILD) -o bin/ ./cmd/hypervigilant

install:
	$(BUILD) -o '$(GOBIN)/' ./cmd/hypervigilant

dist:
	scripts/dist '$(VERSION)' "$(BUILD)"

runtime: build
	bin/hypervigilant runtime install

test: runtime
	$(TEST) ./...

# Also needs what .ci/tools installs.
test-full: runtime
	$(TEST) -tags full ./...

# Needs a C compiler.
test-race: runtime
	$(TEST) -race ./...

# Needs LETTA_API_KEY and HYPERVIGILANT_TEST_AGENT_ID, and talks to Letta Cloud.
test-live: runtime
	$(TEST) -tags live -count 1 -run Live ./...

lint:
	go run $(LINT) run ./...
	go vet -tags full,live ./...

demo: runtime
	go run ./demo/quickstart
