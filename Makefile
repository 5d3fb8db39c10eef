# build and provider need only Go, and test also git and a shell. The other targets install what they need into .tools.
TOOLS := $(CURDIR)/.tools
export PATH := $(CURDIR)/bin:$(TOOLS)/bin:$(TOOLS)/e2e/bin:$(PATH)

CONDA_FLAGS := --yes --quiet --override-channels --channel conda-forge --prefix
CONDA := micromamba create $(CONDA_FLAGS)
# With lists of its own, apt needs no root.
APT_FLAGS := -o Dir::State::Lists=$(TOOLS)/registry/lists -o Dir::Cache=$(TOOLS)/registry -o Debug::NoLocking=1
E2E_TOOLS := kubernetes-server=1.34.3 kubernetes-client=1.34.3 etcd=3.4.16 kubernetes-helm=4.2.0 kustomize=5.8.1 \
	terraform=1.15.5 opentofu=1.11.5 terraform-provider-kubernetes=3.1.0 terraform-provider-external=2.4.0 \
	terraform-provider-helm=3.1.2 terraform-provider-kubectl=2.1.3 actionlint=1.7.12 pre-commit=4.7.0
# The name changes with the list, so that an older installation is brought up to date.
E2E_INSTALLED := $(TOOLS)/e2e/installed-$(firstword $(shell echo $(E2E_TOOLS) | cksum))

# $(call install,PACKAGE,MODULE,VERSION) takes conda-forge's build if it can, since compiling takes minutes.
install = $(if $(shell command -v micromamba),$(CONDA) $(TOOLS)/$1 $1=$3 && mkdir -p $(@D) && ln -sf ../$1/bin/$(@F) $@,GOBIN=$(@D) go install $2@v$3)

# The changelog's latest version and, unless this is its tag, the commit.
RELEASE = $(shell sed -n 's/^\#\# //p' CHANGELOG.md | head -n 1)
VERSION ?= $(RELEASE)$(if $(filter v$(RELEASE),$(shell git describe --tags --dirty 2>/dev/null)),,-g$(shell git rev-parse --short HEAD))

FUZZTIME ?= 15m
# Go would otherwise stop for up to a minute at each new input, to shorten it.
FUZZ_FLAGS = -fuzztime $(FUZZTIME) -fuzzminimizetime 200ms
BENCH_MB ?= 30

# Terraform and OpenTofu both look here, with no setting.
PLUGINS ?= $(HOME)/.terraform.d/plugins
PROVIDER_FOLDER = terraform.local/local/yamlsplit/$(RELEASE)/$(shell go env GOOS)_$(shell go env GOARCH)

.PHONY: build provider install-provider test race lint e2e e2e-short fuzz bench profile generate dist manuals clean

build:
	CGO_ENABLED=0 go build -ldflags '-s -w' -o bin/ ./cmd/yamlsplit

provider:
	go build -C provider -ldflags '-s -w' -o ../bin/ .

install-provider: provider
	mkdir -p "$(PLUGINS)/$(PROVIDER_FOLDER)"
	cp -f bin/terraform-provider-yamlsplit* "$(PLUGINS)/$(PROVIDER_FOLDER)/"

# With the profile, everything would be compiled twice.
test:
	go test -pgo off ./...
	go test -C provider ./...

race:
	go test -pgo off -race -short -timeout 30m ./...

lint: $(TOOLS)/bin/golangci-lint
	$< run
	go vet -tags e2e,manuals ./...
	cd provider && $< run
	go mod tidy -C provider -diff

e2e: build provider $(E2E_INSTALLED) $(TOOLS)/bin/kube-apiserver-1.29 $(TOOLS)/yaml/node_modules/yaml $(TOOLS)/bin/node \
		$(TOOLS)/bin/docker-registry
	go test -tags e2e -count 1 -timeout 60m -v ./e2e $(E2E_FLAGS)

e2e-short:
	$(MAKE) e2e E2E_FLAGS=-short

fuzz:
	go test ./internal/syntax -run '^$$' -fuzz FuzzScanner $(FUZZ_FLAGS)
	go test ./internal/emit -run '^$$' -fuzz FuzzWriters $(FUZZ_FLAGS)
	go test ./internal/split -run '^$$' -fuzz FuzzSplitter $(FUZZ_FLAGS)

bench: build $(TOOLS)/bin/gojq $(TOOLS)/bin/yq
	../shared/bench-inputs build/bench $(BENCH_MB)
	go run ./tools/bench bin/yamlsplit build/bench
	go test ./internal/syntax ./internal/document ./internal/emit -run '^$$' -bench .

# go build finds this profile by its name, and optimises what it shows to be hot.
profile:
	go test ./cmd/yamlsplit -pgo off -trimpath -run '^$$' -bench 'Commands//(to-json|check)' -benchtime 5s \
		-o build/profile.test -cpuprofile cmd/yamlsplit/default.pgo

generate:
	mkdir -p build
	go run -C tools/gentypes . > build/types.txt
	mv build/types.txt internal/schema/types.txt
	go run -C tools/gentypes ./lifecycles > build/lifecycles.txt
	mv build/lifecycles.txt internal/schema/lifecycle/table.txt

dist: $(TOOLS)/bin/goreleaser
	VERSION=$(VERSION) RELEASE=$(RELEASE) $< release --snapshot --clean

manuals:
	go run -tags manuals ./cmd/yamlsplit manuals build

clean:
	rm -rf bin build dist

$(E2E_INSTALLED):
	micromamba $(if $(wildcard $(@D)/conda-meta),install,create) $(CONDA_FLAGS) $(@D) $(E2E_TOOLS)
	rm -f $(@D)/installed-*
	touch $@

# An older release, against which --kubernetes-version is tested.
$(TOOLS)/bin/kube-apiserver-1.29:
	$(CONDA) $(TOOLS)/kubernetes-1.29 kubernetes-server=1.29.4
	mkdir -p $(@D) && ln -sf ../kubernetes-1.29/bin/kube-apiserver $@

# Debian's build of the OCI registry. It is only unpacked, so that no service starts.
$(TOOLS)/bin/docker-registry:
	mkdir -p $(@D) $(TOOLS)/registry/lists/partial
	cd $(TOOLS)/registry && apt-get -qq $(APT_FLAGS) update && apt-get -qq $(APT_FLAGS) download docker-registry && \
		dpkg -x docker-registry_*.deb .
	ln -sf ../registry/usr/bin/docker-registry $@

# An independent YAML 1.2 parser, with which the scanner's rare forms are compared.
$(TOOLS)/yaml/node_modules/yaml: | $(TOOLS)/bin/node
	PATH="$(TOOLS)/nodejs/bin:$$PATH" npm install --silent --no-audit --no-fund --prefix $(TOOLS)/yaml yaml@2.9.1

$(TOOLS)/bin/node:
	$(CONDA) $(TOOLS)/nodejs nodejs=22.22.3 && mkdir -p $(@D) && ln -sf ../nodejs/bin/node $@

$(TOOLS)/bin/golangci-lint:
	$(call install,golangci-lint,github.com/golangci/golangci-lint/v2/cmd/golangci-lint,2.12.2)

$(TOOLS)/bin/goreleaser:
	$(call install,goreleaser,github.com/goreleaser/goreleaser/v2,2.11.2)

$(TOOLS)/bin/gojq:
	GOBIN=$(@D) go install github.com/itchyny/gojq/cmd/gojq@v0.12.20

$(TOOLS)/bin/yq:
	GOBIN=$(@D) go install github.com/mikefarah/yq/v4@v4.53.2
