# `make test` and `make demo` need Go, git, make and npm. The other targets say what more they need.

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
BUILD   := CGO_ENABLED=0 go build -trimpath -ldflags '-s -w -X hypervigilant/cmd.version=$(VERSION)'
GOBIN   ?= $(or $(shell go env GOBIN),$(shell go env GOPATH)/bin)
# Go's test cache does not see a change to the command that the scenarios and the soak build.
# Each project that a test opens leaves a record in the user's state folder, so the tests get one of their own.
TEST    := XDG_STATE_HOME='$(CURDIR)/bin/state' go test -count 1 -timeout 45m

LINT := github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0

.PHONY: build install dist runtime test test-full test-drives test-race test-live fuzz lint demo bench soak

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

# Needs Debian on amd64, as root, and installs QEMU. DRIVES='nfs smb' picks kinds of drive.
test-drives:
	scripts/drives/test $(DRIVES)

# Needs a C compiler.
test-race: runtime
	$(TEST) -race ./...

# Needs LETTA_API_KEY, and talks to Letta Cloud.
test-live: runtime
	$(TEST) -tags live -v -run '^TestLive$$' ./internal/backend

SEED  ?= 1
KILLS ?= 500
TURNS ?= 10000

# Needs Linux. KILLS=0 or TURNS=0 leaves that part out.
soak: runtime
	go test -timeout 2h -count 1 -v ./soak -seed $(SEED) -kills $(KILLS) -turns $(TURNS)

FUZZTIME ?= 3m

# Runs each fuzz target in turn. `make test` runs only their seeds.
fuzz: runtime
	git grep -o '^func Fuzz[A-Za-z]*' -- '*_test.go' | while IFS=': ' read -r file _ target; do \
		go test "./$$(dirname $$file)" -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 1s || exit 1; done

lint:
	go run $(LINT) run ./...
	go vet -tags full,live,drives ./...

demo: runtime
	go run ./demo/quickstart

# Linux only. Also needs micromamba, chromium, ripgrep, sshfs and openssh-sftp-server.
# ONLY=saves,git picks sections, and HISTORY=DIR replays another repository.
WATCHEXEC := 2.5.1
CHOKIDAR  := 6.0.1
LEFTHOOK  := 1.13.6
PEERS     := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/hypervigilant/peers-$(WATCHEXEC)-$(CHOKIDAR)-$(LEFTHOOK)

bench: runtime $(PEERS)/installed
	go run ./bench -peers '$(PEERS)' -only '$(ONLY)' -history '$(or $(HISTORY),.)'

$(PEERS)/installed:
	@command -v micromamba >/dev/null || { echo 'make bench needs micromamba, to install watchexec from conda-forge.' >&2; exit 1; }
	micromamba create -q -y -p '$(PEERS)/watchexec' --override-channels -c conda-forge watchexec=$(WATCHEXEC)
	npm install --prefix '$(PEERS)/chokidar' --ignore-scripts --no-audit --no-fund chokidar@$(CHOKIDAR)
	GOBIN='$(PEERS)/lefthook' go install github.com/evilmartians/lefthook@v$(LEFTHOOK)
	touch '$@'
